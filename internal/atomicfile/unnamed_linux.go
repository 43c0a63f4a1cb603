package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed creates a file that has no name in the directory of target, and so vanishes with
// the process. It returns nil if the system cannot do that, or could not name the file later.
func createUnnamed(target string, mode fs.FileMode) *os.File {
	fd, err := unix.Open(filepath.Dir(target), unix.O_RDWR|unix.O_TMPFILE|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), target)
	if _, err := os.Lstat(descriptorPath(file)); err != nil {
		file.Close()
		return nil
	}
	return file
}

// giveName names a file that createUnnamed made.
func giveName(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

func descriptorPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }
