package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gfsa-go/gfsa/internal/atomicfile"
	"github.com/gfsa-go/gfsa/internal/spool"
)

// stdio, as a file's name, is stdin or stdout.
const stdio = "-"

// files keeps track of what a command reads and writes, so that no output replaces an input
// or another output, and none appears unless the command succeeds.
type files struct {
	lock    sync.Mutex
	inputs  []os.FileInfo
	outputs []*output
}

type output struct {
	path     string
	replaces os.FileInfo // nil for a new file
	writer   io.Writer
	commit   func() error
	discard  func()
}

// reads declares an input file, before or after the outputs are created. A missing file is
// left for its reader to report.
func (a *app) reads(path string) error {
	info, err := os.Stat(path)
	if path == stdio {
		info, err = os.Stdin.Stat()
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.inputs = append(a.inputs, info)
	for _, out := range a.outputs {
		if os.SameFile(info, out.replaces) {
			return overwriteError(out.path)
		}
	}
	return nil
}

func overwriteError(path string) error {
	return usagef("%s is an input, and would be overwritten: choose another name for the output", path)
}

// open declares and opens an input file, or stdin, and returns its name for messages.
func (a *app) open(path string) (r io.ReadCloser, name string, err error) {
	if err := a.reads(path); err != nil {
		return nil, "", err
	}
	if path == stdio {
		return io.NopCloser(a.stdin), "stdin", nil
	}
	r, err = os.Open(path)
	return r, path, err
}

// create starts an output file, which needs no closing, and is not buffered. With no name,
// or "-", it is stdout. Create outputs early, so that a bad name fails before the work.
func (a *app) create(path string) (io.Writer, error) {
	if isStdout(path) {
		return a.stdout, nil
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	out := &output{path: path}
	if info, err := os.Stat(path); err == nil {
		out.replaces = info
	}
	if slices.ContainsFunc(a.inputs, func(in os.FileInfo) bool { return os.SameFile(in, out.replaces) }) {
		return nil, overwriteError(path)
	}
	if slices.ContainsFunc(a.outputs, out.collides) {
		return nil, usagef("two outputs would be written to %s: give each its own name", path)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	out.writer, out.commit, out.discard = namedWriter{file, path}, file.Commit, file.Abort
	a.outputs = append(a.outputs, out)
	return out.writer, nil
}

// createWhole is create for a command that may meet bad input after it has begun to write.
// Even stdout then gets nothing until the command has succeeded.
func (a *app) createWhole(path string) (io.Writer, error) {
	if !isStdout(path) {
		return a.create(path)
	}
	held := new(spool.Spool)
	commit := func() error {
		defer held.Close()
		a.endProgress()
		_, err := held.WriteTo(a.stdout)
		return err
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.outputs = append(a.outputs, &output{path: stdio, writer: held, commit: commit, discard: func() {}})
	return held, nil
}

func isStdout(path string) bool { return path == "" || path == stdio || path == os.Stdout.Name() }

// isStream reports whether an output has no extension to tell its format by.
func isStream(path string) bool {
	return isStdout(path) || filepath.Ext(path) == "" && strings.HasPrefix(path, "/dev/")
}

func (o *output) collides(other *output) bool {
	if o.replaces != nil {
		return o.replaces.Mode().IsRegular() && os.SameFile(o.replaces, other.replaces)
	}
	folder, _ := os.Stat(filepath.Dir(o.path))
	otherFolder, _ := os.Stat(filepath.Dir(other.path))
	return filepath.Base(o.path) == filepath.Base(other.path) && os.SameFile(folder, otherFolder)
}

// commitOutputs puts the outputs in place, apart from one.
func (f *files) commitOutputs(except io.Writer) error {
	for {
		out := f.takeOutput(except)
		if out == nil {
			return nil
		}
		if err := out.commit(); err != nil {
			return err
		}
	}
}

// discardOutputs removes what has not been committed, even while the command still writes.
func (f *files) discardOutputs() {
	for out := f.takeOutput(nil); out != nil; out = f.takeOutput(nil) {
		out.discard()
	}
}

func (f *files) takeOutput(except io.Writer) *output {
	f.lock.Lock()
	defer f.lock.Unlock()
	i := slices.IndexFunc(f.outputs, func(out *output) bool { return out.writer != except })
	if i < 0 {
		return nil
	}
	out := f.outputs[i]
	f.outputs = slices.Delete(f.outputs, i, i+1)
	return out
}

// isClosedPipe reports whether an error says only that stdout's reader has had enough.
func isClosedPipe(err error) bool {
	const windowsPipeClosing = syscall.Errno(232)
	pathErr, ok := errors.AsType[*os.PathError](err)
	return ok && pathErr.Path == os.Stdout.Name() &&
		(pathErr.Err == syscall.EPIPE || runtime.GOOS == "windows" && pathErr.Err == windowsPipeClosing)
}

// hasUnfinishedFiles reports whether stopping now would lose a result that was meant for a file.
func (a *app) hasUnfinishedFiles() bool {
	a.lock.Lock()
	defer a.lock.Unlock()
	return slices.ContainsFunc(a.outputs, func(out *output) bool { return out.writer != a.stats.out && !isStream(out.path) })
}

// A namedWriter blames the file that the user named, not the hidden one that stands in for it.
type namedWriter struct {
	file *atomicfile.File
	path string
}

func (w namedWriter) Write(p []byte) (int, error) {
	return w.blame(w.file.Write(p))
}

func (w namedWriter) WriteAt(p []byte, offset int64) (int, error) {
	return w.blame(w.file.WriteAt(p, offset))
}

func (w namedWriter) Seek(offset int64, whence int) (int64, error) {
	return w.file.Seek(offset, whence)
}

func (w namedWriter) blame(n int, err error) (int, error) {
	if pathErr, ok := err.(*os.PathError); ok {
		err = &os.PathError{Op: "write", Path: w.path, Err: pathErr.Err}
	}
	return n, err
}

// tempDirFor returns the folder for what waits to go into an output. That of a plain file
// has room for it, whereas the system's may be in memory.
func tempDirFor(path string) string {
	if info, err := os.Stat(path); isStream(path) || err == nil && !info.Mode().IsRegular() {
		return ""
	}
	return filepath.Dir(path)
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
