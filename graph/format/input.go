package format

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"unsafe"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text is read, and shared out between goroutines, a block at a time. A table's rows take
// several times the room of their text, so its blocks are small enough to stay in the cache.
const (
	blockSize  = 32 << 10
	longStride = 128 << 10 // for other text
)

// An input is a stream of text with unlimited look-ahead. The strings that it hands out
// are views of its buffers, and last until their block is recycled.
type input struct {
	r      io.Reader
	buf    []byte   // read, but not yet handed out
	spare  [][]byte // recycled buffers
	stride int      // how much to read at once, if more than blockSize
	size   int      // the expected length of the stream, or 0
	err    error    // why reading stopped
}

// newInput undoes gzip compression, and obeys a byte-order mark.
func newInput(r io.Reader) (*input, error) {
	in, buffered := new(input), bufio.NewReaderSize(r, blockSize)
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.size = int(min(info.Size(), math.MaxInt-1))
		}
	}
	const gzipMagic = "\x1f\x8b"
	magic, err := buffered.Peek(len(gzipMagic))
	if err != nil && err != io.EOF {
		return nil, err
	}
	if string(magic) == gzipMagic {
		packed := &countingReader{r: buffered}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return nil, gzipError(err)
		}
		in.size, r = 0, &expansionGuard{packed, countingReader{r: unpacked}}
	} else {
		r = buffered
	}
	// Nop leaves bad UTF-8 for the readers to report, where a decoder would repair it.
	in.r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	in.fill()
	return in, in.failure()
}

// head returns the text that has been read ahead.
func (in *input) head() string { return view(in.buf) }

// view returns the text of bytes that will not change while it is in use.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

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
	start, want := len(in.buf), max(blockSize, in.stride)
	if in.size > 0 {
		want = min(want, in.size+1) // the spare byte finds the end at once
	}
	if cap(in.buf)-start < want {
		in.reserve(max(want, start))
	}
	for end := start + want; len(in.buf) < end && in.err == nil; {
		var n int
		n, in.err = in.r.Read(in.buf[len(in.buf):end])
		in.buf = in.buf[:len(in.buf)+n]
	}
	return len(in.buf) > start
}

// double reads on until the look-ahead is twice as long, or reaches a limit. That keeps the
// total time of repeated searches through it linear.
func (in *input) double(limit int) {
	for goal := min(2*len(in.buf), limit); in.fill() && len(in.buf) < goal; {
	}
}

// reserve moves the text to a buffer with room for n more bytes. Unlike append, it leaves
// fresh memory untouched.
func (in *input) reserve(n int) { in.buf = append(make([]byte, 0, len(in.buf)+n), in.buf...) }

// expectAll sizes the buffer for the whole of a file, so that it need not grow.
func (in *input) expectAll() {
	if in.stride = longStride; in.err == nil && in.size > cap(in.buf) && in.size < maxDocumentBytes {
		in.reserve(in.size - len(in.buf) + min(in.stride, in.size+1))
	}
}

// all returns the rest of the text, or tooLong if that reaches a limit.
func (in *input) all(ctx context.Context, limit int, tooLong error) (string, error) {
	if in.size < limit {
		in.expectAll()
	}
	for max(in.size, len(in.buf)) < limit {
		if ctx.Err() != nil || !in.fill() {
			return in.head(), cmp.Or(ctx.Err(), in.failure())
		}
	}
	return "", tooLong
}

var (
	errDocumentSize = errors.New("the graph is over the limit of 2 GiB for this format: save it as an edge list")
	errDOTSize      = errors.New("the graph is over the limit of 64 MiB for DOT: save it as JSON or an edge list")
)

// blocks yields the rest of the text in runs of whole records. The function cut returns the
// length of those at the start of its argument. A record over the limit gives tooLong.
func (in *input) blocks(ctx context.Context, cut func(string) int, limit int, tooLong error) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for len(in.buf) > 0 || in.fill() || in.err != io.EOF {
			n, err := len(in.buf), ctx.Err()
			if in.err != io.EOF {
				n = cut(in.head())
			}
			if n == 0 && len(in.buf) >= limit {
				err = cmp.Or(err, tooLong)
			} else if n == 0 {
				err = cmp.Or(err, in.err)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if n > 0 && !yield(in.take(n), nil) {
				return
			}
			in.double(limit)
		}
	}
}

// take hands over the buffer with its first n bytes, and moves the others to a new one.
func (in *input) take(n int) []byte {
	block, rest := in.buf[:n], in.buf[n:]
	in.buf = nil
	if last := len(in.spare) - 1; last >= 0 {
		in.buf, in.spare = in.spare[last][:0], in.spare[:last]
	} else if in.err == nil {
		in.reserve(len(rest) + max(blockSize+blockSize/8, 2*in.stride))
	}
	in.buf = append(in.buf, rest...)
	return block
}

// recycle takes back a block whose text is no longer in use.
func (in *input) recycle(block []byte) { in.spare = append(in.spare, block) }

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
