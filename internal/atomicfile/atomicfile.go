// Package atomicfile writes files that appear whole or not at all.
//
// The bytes go to a hidden file beside the target, which is renamed over it at the end,
// so an earlier file survives an error, a full disk or a kill. On Linux the hidden file has
// no name until then, so a kill leaves nothing behind. Nothing is synced: a power cut is not
// covered. Devices, pipes and /dev/stdout cannot be replaced and are written directly.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLinks bounds a chain of symbolic links, as Linux does.
const maxLinks = 40

// Write replaces the file at path with what fill writes, unless fill fails or panics.
func Write(path string, fill func(*os.File) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if err := fill(f.File); err != nil {
		return f.blameTarget(err)
	}
	return f.Commit()
}

// A File is output in progress. End it with Commit or Abort, not Close.
type File struct {
	*os.File
	path   string // as the caller gave it
	target string // what Commit replaces; empty if the file is written directly
	hidden string // the name that it has meanwhile, if any
}

// Create starts a file that will replace the one at path, or the one that path links to.
// It keeps an earlier file's permissions, and refuses one that is read-only.
func Create(path string) (*File, error) {
	old, err := os.Stat(path)
	if err != nil && (path == "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, cannotWrite(path, err)
	}
	target, err := followLinks(path)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	f := &File{path: path}
	switch {
	case isDescriptor(target):
		f.File, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) // keeps what ">>" has kept
	case old != nil && !old.Mode().IsRegular():
		f.File, err = os.OpenFile(path, os.O_WRONLY, 0)
	default:
		f.target = target
		err = f.createBeside(old)
	}
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	return f, nil
}

// Commit puts the file in place. If it fails, the earlier file is as it was.
func (f *File) Commit() error {
	var err error
	if f.target != "" && f.hidden == "" { // a link cannot replace a file, as a rename can
		err = f.hide(func(name string) error { return giveName(f.File, name) })
	}
	if err = cmp.Or(err, f.Close()); err == nil && f.target != "" {
		err = os.Rename(f.hidden, f.target)
	}
	if err != nil {
		f.Abort()
		return cannotWrite(f.path, err)
	}
	f.hidden = ""
	return nil
}

// Abort discards the file. It does nothing after Commit, so it can be deferred.
func (f *File) Abort() {
	f.Close()
	if f.hidden != "" {
		os.Remove(f.hidden)
		f.hidden = ""
	}
}

// blameTarget makes an error about the hidden file name the file that the user asked for.
func (f *File) blameTarget(err error) error {
	if !strings.Contains(err.Error(), f.Name()) {
		return err
	}
	return renamedError{err, strings.ReplaceAll(err.Error(), f.Name(), f.path)}
}

type renamedError struct {
	cause error
	text  string
}

func (e renamedError) Error() string { return e.text }
func (e renamedError) Unwrap() error { return e.cause }

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			return path, nil
		}
		if !filepath.IsAbs(link) {
			link = dir + string(filepath.Separator) + link // Join would cancel ".." against a link
		}
		path = link
	}
	return "", syscall.ELOOP
}

// isDescriptor reports whether path stands for a file that is already open, as
// /dev/stdout does. Replacing that file would cut it off from whoever opened it.
func isDescriptor(path string) bool {
	dir := filepath.Dir(path)
	return dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && filepath.Base(dir) == "fd"
}

// createBeside creates the hidden file in the directory of the target, whose present state is old.
func (f *File) createBeside(old fs.FileInfo) (err error) {
	mode := fs.FileMode(0o666) // less the umask, which os.CreateTemp would ignore
	if old != nil {
		if mode = old.Mode().Perm(); mode&0o222 == 0 {
			return fs.ErrPermission
		}
	}
	if f.File = createUnnamed(f.target, mode); f.File == nil {
		err = f.hide(func(name string) (err error) {
			f.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
			return err
		})
	}
	if err == nil && old != nil {
		// This restores the bits that the umask took. File systems without modes refuse it.
		_ = f.Chmod(mode)
	}
	return err
}

// hide offers hidden names to take, until it finds one that is free.
func (f *File) hide(take func(name string) error) error {
	for attempt := 0; ; attempt++ {
		name := filepath.Join(filepath.Dir(f.target), fmt.Sprintf(".gfsa-%d-%d.tmp", os.Getpid(), attempt))
		err := take(name)
		if err == nil {
			f.hidden = name
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// cannotWrite reports the system's reason for err against path.
func cannotWrite(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
