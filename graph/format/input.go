package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// blockSize is how much text is read at once, and is the unit of parallel work.
const blockSize = 256 << 10

// An input is a stream of text with unlimited look-ahead. It only ever appends to its
// buffer, so the strings that it hands out need no copy.
type input struct {
	r    io.Reader
	buf  []byte // read, but not yet handed out
	size int    // the expected length of the stream, or 0
	err  error  // why reading stopped
}

// newInput undoes gzip compression, and obeys a byte-order mark.
func newInput(r io.Reader) (*input, error) {
	in := &input{r: r}
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.size = int(min(info.Size(), maxDocumentBytes-1))
		}
	}
	if in.fill(); strings.HasPrefix(in.head(), "\x1f\x8b") {
		packed := &countingReader{r: in.rest()}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return nil, gzipError(err)
		}
		in = &input{r: &expansionGuard{packed, countingReader{r: unpacked}}}
		in.fill()
	}
	if len(in.buf) > 0 && in.buf[0] >= 0xEF { // as every mark begins; other text is spared the copy
		in = &input{r: transform.NewReader(in.rest(), unicode.BOMOverride(transform.Nop))}
		in.fill()
	}
	return in, in.failure()
}

// head returns the text that has been read ahead.
func (in *input) head() string { return view(in.buf) }

// view returns the text of bytes that will not change while it is in use.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (in *input) rest() io.Reader { return io.MultiReader(bytes.NewReader(in.buf), in.r) }

func (in *input) failure() error {
	if in.err == io.EOF {
		return nil
	}
	return in.err
}

// fill reads another block, and reports whether there was any more.
func (in *input) fill() bool {
	if in.err != nil {
		return false
	}
	start, want := len(in.buf), blockSize
	if in.size > 0 {
		want = min(want, in.size+1) // the spare byte finds the end at once
	}
	if cap(in.buf)-start < want {
		in.buf = slices.Grow(in.buf, max(want, start))
	}
	for end := start + want; len(in.buf) < end && in.err == nil; {
		var n int
		n, in.err = in.r.Read(in.buf[len(in.buf):end])
		in.buf = in.buf[:len(in.buf)+n]
	}
	return len(in.buf) > start
}

// all returns the rest of the text.
func (in *input) all(ctx context.Context) (string, error) {
	if in.size >= maxDocumentBytes-1 {
		return "", errDocumentSize
	}
	if in.err == nil && in.size > len(in.buf) {
		in.buf = slices.Grow(in.buf, in.size-len(in.buf)+blockSize)
	}
	for ctx.Err() == nil && in.fill() {
		if len(in.buf) >= maxDocumentBytes-1 {
			return "", errDocumentSize
		}
	}
	text := in.head()
	in.buf = nil
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return text, in.failure()
}

var errDocumentSize = errors.New("the graph is over the limit of 2 GiB for this format: save it as an edge list")

// A block is a run of whole lines.
type block struct {
	text string
	line int // the number of its first line
}

// blocks yields the rest of the text. The function cut returns the length of the whole
// records at the start of its argument, and no record may be longer than limit.
func (in *input) blocks(ctx context.Context, limit int, cut func(string) int) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		for line := 1; len(in.buf) > 0 || in.fill() || in.err != io.EOF; {
			n, err := len(in.buf), ctx.Err()
			if in.err != io.EOF {
				n = cut(in.head())
			}
			switch {
			case err != nil:
			case n == 0 && in.err != nil:
				err = &Error{Line: line, Err: in.err}
			case n == 0 && len(in.buf) > limit:
				err = lineErrorf(line, "the line is longer than the limit of %d MiB, or a quote on it is never closed", (limit+1)>>20)
			}
			if err != nil {
				yield(block{}, err)
				return
			}
			b := block{in.head()[:n], line}
			if n > 0 && !yield(b, nil) {
				return
			}
			line += strings.Count(b.text, "\n")
			in.buf = in.buf[n:]
			for goal := 2 * len(in.buf); in.fill() && len(in.buf) < min(goal, limit); {
				// Doubling keeps the search for the end of a long line linear.
			}
		}
	}
}

func wholeLines(text string) int { return strings.LastIndexByte(text, '\n') + 1 }

type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

// An expansionGuard stops a small gzip file from filling the memory.
type expansionGuard struct {
	packed   *countingReader
	unpacked countingReader
}

func (g *expansionGuard) Read(p []byte) (int, error) {
	n, err := g.unpacked.Read(p)
	if g.unpacked.n > max(freeExpansion, maxExpansion*g.packed.n) {
		return n, fmt.Errorf("the gzip data expands past the limit of %d times its size: if that is right, unpack it first", maxExpansion)
	}
	if err != nil && err != io.EOF {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	return fmt.Errorf("the gzip data is damaged or cut short: %w", err)
}
