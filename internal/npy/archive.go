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

// MaxInflatedBytes is the most that one compressed array may expand to.
const MaxInflatedBytes = 1 << 31

const memberSuffix = ".npy"

// An Archive is an .npz file that is open for reading. Its arrays are named as in NumPy,
// without ".npy".
type Archive struct {
	members map[string]*zip.File
	size    int64
}

// OpenArchive reads the directory of an .npz file of the given size.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	directory, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("not a whole .npz archive, as numpy.savez writes: %w", err)
	}
	a := &Archive{members: map[string]*zip.File{}, size: size}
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
	t, err := readMember[T](a.members[name], a.size)
	if err != nil {
		return tensor.Dense[T]{}, fmt.Errorf("array %q: %w", name, err)
	}
	return t, nil
}

func readMember[T Element](file *zip.File, archiveSize int64) (tensor.Dense[T], error) {
	if file.Method != zip.Store && file.UncompressedSize64 > MaxInflatedBytes {
		return tensor.Dense[T]{}, fmt.Errorf("it expands to %d bytes, and the limit is %d: save it with numpy.savez, uncompressed",
			file.UncompressedSize64, int64(MaxInflatedBytes))
	}
	r, err := file.Open() // fails as soon as it has given more than UncompressedSize64
	if err != nil {
		return tensor.Dense[T]{}, err
	}
	defer r.Close()
	t, err := read[T](r, int64(min(file.UncompressedSize64, uint64(archiveSize))))
	if err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
	}
	return t, err
}

// An ArchiveWriter writes an .npz file of any size. The same arrays give the same bytes.
type ArchiveWriter struct {
	// Deflate compresses the arrays created from now on, as numpy.savez_compressed does.
	Deflate bool

	zip   *zip.Writer
	names map[string]bool
}

// NewArchiveWriter starts an archive, which is complete once it is closed.
func NewArchiveWriter(w io.Writer) *ArchiveWriter {
	return &ArchiveWriter{zip: zip.NewWriter(w), names: map[string]bool{}}
}

// Create starts the array with the given name, to which it adds ".npy". Write the array
// to the result before the next call of Create, [Put] or Close.
func (a *ArchiveWriter) Create(name string) (io.Writer, error) {
	if a.names[name] {
		return nil, fmt.Errorf("the archive already has an array %q", name)
	}
	a.names[name] = true
	const firstDOSDate = 1<<5 | 1 // 1 January 1980, as in NumPy's archives
	//lint:ignore SA1019 Modified would add a second timestamp, which readers shift by time zone.
	member := &zip.FileHeader{Name: name + memberSuffix, Method: zip.Store, ModifiedDate: firstDOSDate}
	if a.Deflate {
		member.Method = zip.Deflate
	}
	return a.zip.CreateHeader(member)
}

// Put adds t to the archive under the given name.
func Put[T Element](a *ArchiveWriter, name string, t tensor.Dense[T]) error {
	w, err := a.Create(name)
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
