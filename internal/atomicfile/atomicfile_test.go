//go:build unix

package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func put(path, text string) error {
	return Write(path, func(f *os.File) error {
		_, err := f.WriteString(text)
		return err
	})
}

func requireFile(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

func TestFailureLeavesOnlyTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	require.NoError(t, put(path, "old"))
	err := Write(path, func(f *os.File) error {
		fmt.Fprint(f, "new")
		requireFile(t, path, "old")
		return &fs.PathError{Op: "write", Path: f.Name(), Err: syscall.ENOSPC}
	})
	require.ErrorIs(t, err, syscall.ENOSPC)
	require.ErrorContains(t, err, path)
	require.Panics(t, func() { Write(path, func(*os.File) error { panic("bug") }) })
	requireFile(t, path, "old")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}

func TestPermissions(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "out")
	requireMode := func(want fs.FileMode) {
		require.NoError(t, put(path, "text"))
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, want, info.Mode())
	}
	requireMode(0o640)
	require.NoError(t, os.Chmod(path, 0o606))
	requireMode(0o606)
	require.NoError(t, os.Chmod(path, 0o444))
	require.ErrorIs(t, put(path, "text"), fs.ErrPermission)
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("a/b", 0o777))
	require.NoError(t, os.Symlink("a/b", "short"))
	require.NoError(t, os.Symlink("../target", "short/link"))
	for _, text := range []string{"while it dangles", "once it exists"} {
		require.NoError(t, put("short/link", text))
		requireFile(t, "a/target", text)
	}
	require.EqualError(t, put("missing/out", ""), "write missing/out: no such file or directory")
	require.EqualError(t, put("a", ""), "write a: is a directory")
}

func TestPipesAreWrittenDirectly(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, put(fmt.Sprint("/dev/fd/", w.Fd()), "text"))
	require.NoError(t, w.Close())
	got, err := io.ReadAll(r)
	require.NoError(t, err)
	require.Equal(t, "text", string(got))
}

func TestRedirectedOutputIsNotReplaced(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	fmt.Fprint(log, "one ")
	require.NoError(t, put(fmt.Sprint("/dev/fd/", log.Fd()), "two"))
	requireFile(t, log.Name(), "one two")
}
