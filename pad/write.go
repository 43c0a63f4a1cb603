package pad

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// fileVersion is the format that is written. Every earlier one must stay readable.
const fileVersion = 1

// fileMeta is the JSON in a batch file's "meta" array.
type fileMeta struct {
	Format    string       `json:"format"`
	Version   int          `json:"version"`
	Relations []string     `json:"relations"`
	Misuse    bool         `json:"misuse"`
	Buckets   []bucketMeta `json:"buckets"`
	Slice     string       `json:"slice,omitzero"`
}

const fileFormat = "gfsa batch"

type bucketMeta struct {
	Prefix string `json:"prefix"`
	Axes   []int  `json:"axes"`
	Config Config `json:"config"`
}

// WriteOptions say what goes into a batch file. The zero value is the examples alone.
type WriteOptions struct {
	Plan
	// Model is stored in the file, and must have the schema of [Set.Schema].
	Model *automaton.Model
	// Derived adds the edges that Model derives, unless it is nil.
	Derived *Derived
	// Planned, if it is set, is told the arrangement before anything is written.
	Planned func(*Arrangement)
}

// Write writes the examples as an .npz archive, and says how it arranged them. The same
// examples and options give the same bytes. Sizes that are too large are refused before
// anything is written. If no example fits, the error wraps a [*TooLargeError].
func (s *Set) Write(ctx context.Context, w io.Writer, opts WriteOptions) (*Arrangement, error) {
	schema, err := s.Schema()
	if err != nil {
		return nil, err
	}
	if opts.Model != nil {
		if err := opts.Model.Validate(); err != nil {
			return nil, err
		}
		if !opts.Model.Params.Builder().Schema().Equal(schema) {
			return nil, errors.New("the model's schema is not that of the examples: make them with its builder")
		}
		if opts.Model.Variants == automaton.Given || opts.Model.StartDistribution.Shape != nil {
			return nil, errors.New("variant weights and start distributions belong to one graph, and cannot go in a batch")
		}
	} else if opts.Derived != nil {
		return nil, errors.New("derived edges need a model")
	}
	arrangement, err := s.arrange(opts)
	if err != nil {
		return nil, err
	}
	if opts.Planned != nil {
		opts.Planned(arrangement)
	}
	common, err := agree(s.dialects, schema)
	if err != nil {
		return nil, err
	}

	buffered := bufio.NewWriterSize(w, 1<<18)
	out := arrayWriter{archive: npy.NewArchiveWriter(buffered)}
	meta := fileMeta{Format: fileFormat, Version: fileVersion, Relations: common.relations, Misuse: s.last.Misuse != nil}
	if opts.Derived != nil && opts.Derived.Slice != nil {
		meta.Slice = opts.Derived.Slice.String()
	}
	for i := range arrangement.Buckets {
		b, to := &arrangement.Buckets[i], out
		if len(arrangement.Buckets) > 1 {
			to.prefix = fmt.Sprintf("%d/", i)
		}
		meta.Buckets = append(meta.Buckets, bucketMeta{to.prefix, b.Axes, b.Config})
		if err := s.writeBucket(ctx, to, b, opts); err != nil {
			return nil, err
		}
	}
	return arrangement, cmp.Or(
		out.putJSON("meta", meta), out.putJSON("schema", schema.Types()), out.putRoutes(common.builder),
		out.putModel(opts.Model), out.archive.Close(), buffered.Flush())
}

// arrange carries out the plan, and checks that every array can be made.
func (s *Set) arrange(opts WriteOptions) (*Arrangement, error) {
	sizes := make([]Config, s.Len())
	for i := range sizes {
		sizes[i] = s.entries[i].sizes
	}
	a, err := opts.Arrange(sizes)
	if err != nil {
		return nil, err
	}
	if len(a.Dropped) == s.Len() {
		return nil, fmt.Errorf("no example fits: %w", a.Dropped[0].TooLargeError)
	}
	for i := range a.Buckets {
		for _, c := range s.columns {
			if err := c.fits(&a.Buckets[i]); err != nil {
				return nil, fmt.Errorf("%w: pad to less, or split the data set", err)
			}
			a.ExampleBytes += int64(product(a.Buckets[i].Axes)) * int64(c.bytes(a.Buckets[i].Config))
		}
		if opts.Derived != nil {
			selection, err := opts.Derived.selection(&a.Buckets[i])
			if err != nil {
				return nil, err
			}
			a.DerivedBytes += opts.Derived.bytes(selection)
		}
	}
	return a, nil
}

func (s *Set) writeBucket(ctx context.Context, to arrayWriter, b *Bucket, opts WriteOptions) error {
	for i, c := range s.columns {
		if err := c.write(ctx, to, b, s.opener(i)); err != nil {
			return err
		}
	}
	if err := s.writeNames(to, b.Examples); err != nil || opts.Derived == nil {
		return err
	}
	return opts.Derived.write(ctx, to, s, b, opts.Model)
}

// writeNames joins the examples' names into a JSON list.
func (s *Set) writeNames(to arrayWriter, examples []int) error {
	size := len("[]") + max(len(examples)-1, 0)
	for _, example := range examples {
		size += int(s.entries[example].end - s.entries[example].names)
	}
	w, err := begin[uint8](to, "names", []int{size})
	if err != nil {
		return err
	}
	text := bufio.NewWriter(w) // keeps its first error for Flush
	text.WriteByte('[')
	for i, example := range examples {
		if i > 0 {
			text.WriteByte(',')
		}
		e := &s.entries[example]
		if _, err := text.ReadFrom(s.records.Section(e.names, e.end-e.names)); err != nil {
			return err
		}
	}
	text.WriteByte(']')
	return text.Flush()
}

// An arrayWriter adds arrays to an archive, with a prefix on their names.
type arrayWriter struct {
	archive *npy.ArchiveWriter
	prefix  string
}

// begin starts an array, whose values must then be written to the result.
func begin[T npy.Element](to arrayWriter, name string, shape []int) (io.Writer, error) {
	w, err := to.archive.Create(to.prefix + name)
	if err != nil {
		return nil, err
	}
	return w, npy.WriteHeader[T](w, shape...)
}

func put[T npy.Element](to arrayWriter, name string, values []T) error {
	return npy.Put(to.archive, to.prefix+name, tensor.Of(values, len(values)))
}

func (to arrayWriter) putJSON(name string, value any) error {
	return to.archive.PutJSON(to.prefix+name, value)
}

func (to arrayWriter) putRoutes(b *automaton.Builder) error {
	var nodeTypes, ins, inRoutes, outs []int32
	for i, r := range b.InRoutes() {
		nodeType, _ := b.Schema().TypeIndex(r.NodeType)
		in, moved := b.Schema().InIndex(nodeType, r.In)
		if !moved {
			in = -1
		}
		nodeTypes, ins = append(nodeTypes, nodeType), append(ins, in)
		for out := range r.Out {
			inRoutes, outs = append(inRoutes, int32(i)), append(outs, int32(out))
		}
	}
	return cmp.Or(put(to, "in_route_node_type", nodeTypes), put(to, "in_route_in", ins),
		put(to, "route_in_route", inRoutes), put(to, "route_out", outs))
}

// putModel stores a model's own file, less what only training needs.
func (to arrayWriter) putModel(model *automaton.Model) error {
	if model == nil {
		return nil
	}
	bare := *model
	bare.Arrays = nil
	var file bytes.Buffer
	if err := bare.Write(&file); err != nil {
		return err
	}
	return put(to, "model", file.Bytes())
}
