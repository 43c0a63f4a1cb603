//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has files that can be named after they are written.

func createUnnamed(string, fs.FileMode) *os.File { return nil }

func giveName(*os.File, string) error { return errors.ErrUnsupported }
