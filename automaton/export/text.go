package export

import (
	"bufio"
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/graph/format"
	"github.com/gfsa-go/gfsa/internal/parallel"
)

// batchEntries is about how many lines one goroutine formats at a time.
const batchEntries = 8 << 10

// A textEncoder writes a line for each positive probability.
type textEncoder struct {
	out  *bufio.Writer
	opts Options

	// What stands before each value of a line, and after the last.
	beforeGraph, beforeSource, beforeTarget, beforeProb, beforeStdErr, lineEnd string

	quote func(dst []byte, name string) []byte
	graph string // how the current graph's lines begin
	names cells
}

func newTextEncoder(out *bufio.Writer, opts Options) *textEncoder {
	e := &textEncoder{out: out, opts: opts}
	if opts.Format == JSONL {
		e.beforeGraph, e.beforeSource, e.beforeTarget = `{"graph":`, `{"source":`, `,"target":`
		e.beforeProb, e.beforeStdErr, e.lineEnd = `,"probability":`, `,"standard_error":`, "}\n"
		if opts.DataSet {
			e.beforeSource = `,"source":`
		}
		e.quote = func(dst []byte, name string) []byte {
			dst, _ = jsontext.AppendQuote(dst, name) // fails only to say that it replaced invalid UTF-8
			return dst
		}
		return e
	}
	separator, header := string(opts.Format.separator()), []string{"source", "target", "probability"}
	e.beforeTarget, e.beforeProb, e.beforeStdErr, e.lineEnd = separator, separator, separator, "\n"
	e.quote = func(dst []byte, name string) []byte { return format.AppendCell(dst, name, separator[0]) }
	if opts.DataSet {
		e.beforeSource, header = separator, slices.Insert(header, 0, "graph")
	}
	if opts.StdErrs {
		header = append(header, "standard_error")
	}
	out.WriteString(strings.Join(header, separator) + "\n") // stays in the buffer until there are rows
	return e
}

func (e *textEncoder) begin(part *Part) error {
	if e.opts.DataSet {
		e.graph = e.beforeGraph + strconv.Itoa(part.Index)
	}
	e.names.fill(part, e.quote)
	return nil
}

func (e *textEncoder) write(rows []automaton.Row) error {
	size := func(row automaton.Row) int { return len(row.Probs) }
	return writeBatches(e.out, e.opts.Threads, rows, size, e.appendRows)
}

func (e *textEncoder) appendRows(dst []byte, rows []automaton.Row) []byte {
	var order []int
	var lead []byte
	for _, row := range rows {
		lead = append(append(lead[:0], e.graph...), e.beforeSource...)
		lead = append(append(lead, e.names.at(row.Start)...), e.beforeTarget...)
		order = positive(order[:0], row, e.opts.Ranked)
		for _, i := range order {
			dst = append(append(dst, lead...), e.names.at(row.Nodes[i])...)
			dst = strconv.AppendFloat(append(dst, e.beforeProb...), row.Probs[i], 'g', -1, 64)
			if e.opts.StdErrs {
				dst = strconv.AppendFloat(append(dst, e.beforeStdErr...), row.StdErrs[i], 'g', -1, 64)
			}
			dst = append(dst, e.lineEnd...)
		}
	}
	return dst
}

func (e *textEncoder) end() error { return nil }
func (e *textEncoder) release()   {}

// positive appends the positions of a row's positive probabilities: in node order, or
// ranked with ties in node order.
func positive(order []int, row automaton.Row, ranked bool) []int {
	for i, p := range row.Probs {
		if p > 0 {
			order = append(order, i)
		}
	}
	if ranked {
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(row.Probs[j], row.Probs[i]), i-j) })
	}
	return order
}

// cells holds every node's name as it is written, end to end.
type cells struct {
	text []byte
	ends []int // of each name, after a leading 0
}

func (c *cells) fill(part *Part, quote func(dst []byte, name string) []byte) {
	c.text, c.ends = c.text[:0], append(slices.Grow(c.ends[:0], part.Nodes+1), 0)
	for node := range graph.NodeID(part.Nodes) {
		c.text = quote(c.text, part.name(node))
		c.ends = append(c.ends, len(c.text))
	}
}

func (c *cells) at(node graph.NodeID) []byte { return c.text[c.ends[node]:c.ends[node+1]] }

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// writeBatches formats items on several threads, and writes them in order.
func writeBatches[T any](out *bufio.Writer, threads int, items []T, size func(T) int, appendAll func([]byte, []T) []byte) error {
	formatted := parallel.Map(threads, batches(items, size), func(batch []T) (*[]byte, error) {
		buffer := buffers.Get().(*[]byte)
		*buffer = appendAll((*buffer)[:0], batch)
		return buffer, nil
	})
	for buffer := range formatted {
		if _, err := out.Write(*buffer); err != nil {
			return err
		}
		buffers.Put(buffer)
	}
	return nil
}

// batches cuts items into runs whose sizes add up to about batchEntries.
func batches[T any](items []T, size func(T) int) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		first, total := 0, 0
		for i, item := range items {
			if total += 1 + size(item); total >= batchEntries || i == len(items)-1 {
				if !yield(items[first:i+1], nil) {
					return
				}
				first, total = i+1, 0
			}
		}
	}
}
