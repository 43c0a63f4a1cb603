package npy

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// The arrays that are read from an archive may take freeBytes of memory in all, and
// maxExpansion more for each byte of the file. Only compressed ones can pass that.
const (
	freeBytes    = 64 << 20
	maxExpansion = 32
)

const memberSuffix = ".npy"

// An Archive is an .npz file that is open for reading. Its arrays are named as in NumPy,
// without ".npy".
type Archive struct {
	members map[string]*zip.File
	room    int64 // the bytes that further arrays may take
}

// OpenArchive reads the directory of an .npz file of the given size.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	directory, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("not a whole .npz archive, as numpy.savez writes: %w", err)
	}
	a := &Archive{members: map[string]*zip.File{}, room: freeBytes + maxExpansion*size}
	for _, file := range directory.File {
		name, isArray := strings.CutSuffix(file.Name, memberSuffix)
		if !isArray {
			continue
		}
		if a.Has(name) {
			return nil, fmt.Errorf("the archive holds two arrays named %q: remove one", name)
		}
		a.members[name] = file
	}
	return a, nil
}

// Has reports whether the archive holds the named array.
func (a *Archive) Has(name string) bool { return a.members[name] != nil }

// Names returns the names of the arrays, sorted.
func (a *Archive) Names() []string { return slices.Sorted(maps.Keys(a.members)) }

// Get reads the named array as [Read] does, and verifies its checksum.
func Get[T Element](a *Archive, name string) (tensor.Dense[T], error) {
	if !a.Has(name) {
		return tensor.Dense[T]{}, fmt.Errorf("the archive has no array %q: it holds %q", name, a.Names())
	}
	t, err := readMember[T](a, a.members[name])
	if err != nil {
		return tensor.Dense[T]{}, fmt.Errorf("array %q: %w", name, err)
	}
	return t, nil
}

func readMember[T Element](a *Archive, file *zip.File) (t tensor.Dense[T], err error) {
	r, err := file.Open() // fails as soon as it has given more than UncompressedSize64
	if err != nil {
		return t, err
	}
	defer r.Close()
	h, err := readHeader(r)
	if err != nil {
		return t, err
	}
	held := int64(min(file.UncompressedSize64, tensor.MaxElements*uint64(h.dtype.size)))
	if a.room -= held / int64(h.dtype.size) * int64(max(h.dtype.size, dtypeOf[T]().size)); a.room < 0 {
		return t, fmt.Errorf("it expands past the limit of %d MiB plus %d times the file's size: if that is right, save it with numpy.savez, uncompressed",
			freeBytes>>20, maxExpansion)
	}
	if t, err = readBody[T](r, h, held); err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
	}
	return t, err
}

// An ArchiveWriter writes an .npz file of any size. The same arrays give the same bytes.
type ArchiveWriter struct {
	// Deflate makes [Put] compress arrays, as numpy.savez_compressed does. It stops before
	// there are more than a reader would accept.
	Deflate bool

	zip      *zip.Writer
	names    map[string]bool
	deflated int // bytes, before compression
}

// NewArchiveWriter starts an archive, which is complete once it is closed.
func NewArchiveWriter(w io.Writer) *ArchiveWriter {
	return &ArchiveWriter{zip: zip.NewWriter(w), names: map[string]bool{}}
}

// Create starts the array with the given name, to which it adds ".npy". Write the array
// to the result before the next call of Create, [Put] or Close.
func (a *ArchiveWriter) Create(name string) (io.Writer, error) { return a.create(name, zip.Store) }

func (a *ArchiveWriter) create(name string, method uint16) (io.Writer, error) {
	if a.names[name] {
		return nil, fmt.Errorf("the archive already has an array %q", name)
	}
	a.names[name] = true
	const firstDOSDate = 1<<5 | 1 // 1 January 1980, as in NumPy's archives
	//lint:ignore SA1019 Modified would add a second timestamp, which readers shift by time zone.
	return a.zip.CreateHeader(&zip.FileHeader{Name: name + memberSuffix, Method: method, ModifiedDate: firstDOSDate})
}

// Put adds t to the archive under the given name.
func Put[T Element](a *ArchiveWriter, name string, t tensor.Dense[T]) error {
	method := zip.Store
	if size := len(view[byte](t.Data)); a.Deflate && a.deflated+size <= freeBytes {
		method, a.deflated = zip.Deflate, a.deflated+size
	}
	w, err := a.create(name, method)
	if err != nil {
		return err
	}
	if err := Write(w, t); err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return nil
}

// Close writes the archive's directory. It leaves the underlying writer open.
func (a *ArchiveWriter) Close() error { return a.zip.Close() }
