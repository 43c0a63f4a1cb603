package pad

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/npy"
)

// A File is a batch file in memory.
type File struct {
	Builder   *automaton.Builder // has the schema, and numbers the routes
	Relations []string
	Model     *automaton.Model // nil if the file has none
	Buckets   []*Batch         // with any derived edges among their arrays
}

// Load reads a batch file whole.
func Load(path string) (*File, error) { return npy.Load(path, Read) }

// Read is [Load] for a file of the given size that is already open or in memory.
func Read(r io.ReaderAt, size int64) (*File, error) {
	archive, err := npy.OpenArchive(r, size)
	if err != nil {
		return nil, err
	}
	var meta fileMeta
	var types []graph.NodeType
	switch err := archive.GetJSON("meta", &meta); {
	case meta.Format == fileFormat && (meta.Version < 1 || meta.Version > fileVersion):
		return nil, fmt.Errorf("the batch has format version %d, and this gfsa reads up to %d: upgrade gfsa", meta.Version, fileVersion)
	case err != nil:
		return nil, err
	case meta.Format != fileFormat:
		return nil, errors.New("this is not a batch file, as gfsa batch writes")
	}
	if err := archive.GetJSON("schema", &types); err != nil {
		return nil, err
	}
	schema, err := graph.NewSchema(types...)
	if err != nil {
		return nil, err
	}
	f := &File{Relations: meta.Relations}
	if f.Builder, err = automaton.NewBuilder(schema); err != nil {
		return nil, err
	}
	if f.Model, err = readModel(archive); err != nil {
		return nil, err
	}
	kind, seen := &Example{Builder: f.Builder, Relations: f.Relations}, map[string]bool{}
	if meta.Misuse {
		kind.Misuse = newMisuse()
	}
	for _, bucket := range meta.Buckets {
		if seen[bucket.Prefix] {
			return nil, fmt.Errorf("two buckets have the prefix %q", bucket.Prefix)
		}
		b := &Batch{Axes: bucket.Axes, Config: bucket.Config, kind: kind, arrays: map[string]any{}}
		if err := b.read(archive, bucket.Prefix); err != nil {
			return nil, err
		}
		f.Buckets, seen[bucket.Prefix] = append(f.Buckets, b), true
	}
	return f, nil
}

func readModel(archive *npy.Archive) (*automaton.Model, error) {
	if !archive.Has("model") {
		return nil, nil
	}
	file, err := npy.Get[uint8](archive, "model")
	if err != nil {
		return nil, err
	}
	model, err := automaton.ReadModel(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		return nil, fmt.Errorf(`array "model": %w`, err)
	}
	return model, nil
}

func (b *Batch) read(archive *npy.Archive, prefix string) error {
	for _, c := range columnsOf(b.kind.Misuse != nil) {
		if err := c.read(b, archive, prefix); err != nil {
			return err
		}
	}
	if err := archive.GetJSON(prefix+"names", &b.Names); err != nil {
		return err
	}
	if len(b.Names) > b.Len() {
		return fmt.Errorf("array %q names %d examples, and there is room for %d", prefix+"names", len(b.Names), b.Len())
	}
	return cmp.Or(
		readOptional[float64](b, archive, prefix, derivedName),
		readOptional[int32](b, archive, prefix, targetsName),
		readOptional[float64](b, archive, prefix, sharesName))
}

func readOptional[T Element](b *Batch, archive *npy.Archive, prefix, name string) (err error) {
	if archive.Has(prefix + name) {
		b.arrays[name], err = npy.Get[T](archive, prefix+name)
	}
	return err
}
