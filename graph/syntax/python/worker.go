package python

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/gfsa-go/gfsa/graph/syntax"
)

//go:embed worker.py
var workerScript string

// A worker is one interpreter running worker.py, which describes the protocol.
type worker struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

// A module is a parsed file.
type module struct {
	tree     *syntax.Node
	text     string               // as UTF-8, with plain line ends
	lastLine map[*syntax.Node]int // of each function
}

func startWorker(ctx context.Context, interpreter string) (*worker, error) {
	// -I and -S keep the current folder, the environment and site packages from supplying modules.
	w := &worker{cmd: exec.Command(interpreter, "-I", "-S", "-c", workerScript, strconv.Itoa(syntax.MaxDepth))}
	w.cmd.Stderr, w.cmd.WaitDelay = &w.stderr, time.Second
	if err := w.start(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: %s: %w", ErrNoInterpreter, interpreter, err))
	}
	return w, nil
}

func (w *worker) start(ctx context.Context) error {
	var err error
	if w.in, err = w.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := w.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	w.out = bufio.NewReader(out)
	if err := w.cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, w.kill)()
	var ready [4]byte
	if _, err := io.ReadFull(w.out, ready[:]); err != nil || ready != [4]byte{} {
		return fmt.Errorf("it did not start (%s)", w.stop())
	}
	return nil
}

// kill ends the process. Its only failure is that the process has ended already.
func (w *worker) kill() { _ = w.cmd.Process.Kill() }

// stop ends the worker, and returns its last words or else its exit status.
func (w *worker) stop() string {
	w.in.Close()
	w.kill()
	status := w.cmd.Wait()
	said := strings.TrimSpace(w.stderr.String())
	return cmp.Or(said[strings.LastIndexByte(said, '\n')+1:], fmt.Sprint(status))
}

// exchange sends source text and returns the frames of the reply. After an error the worker is of no more use.
func (w *worker) exchange(ctx context.Context, source []byte) (reply [3][]byte, err error) {
	stop := context.AfterFunc(ctx, w.kill)
	defer func() {
		if !stop() {
			err = ctx.Err()
		}
	}()
	if _, err := w.in.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(source))), source...)); err != nil {
		return reply, err
	}
	for i := range reply {
		var size uint32
		if err := binary.Read(w.out, binary.NativeEndian, &size); err != nil {
			return reply, err
		}
		reply[i] = make([]byte, size)
		if _, err := io.ReadFull(w.out, reply[i]); err != nil {
			return reply, err
		}
	}
	return reply, nil
}

// The integers of a node's record.
const (
	wireType = iota
	wireField
	wireLabel
	wireLine
	wireCol
	wireLastLine
	wireChildren
	wireInts
)

// decodeReply builds the tree in a reply. In breadth-first order a node's children are
// adjacent, so that all the lists of children are parts of one slice.
func decodeReply(file string, reply [3][]byte) (*module, error) {
	words, records := strings.Split(string(reply[1]), "\x00"), reply[2]
	if len(records) == 0 {
		line, _ := strconv.Atoi(words[0])
		return nil, &syntax.Error{File: file, Line: line, Message: strings.Join(words[1:], " ")}
	}
	nodes := make([]syntax.Node, len(records)/(4*wireInts))
	pointers := make([]*syntax.Node, len(nodes))
	m := &module{tree: &nodes[0], text: string(reply[0]), lastLine: map[*syntax.Node]int{}}
	next := 1
	for i := range nodes {
		at := func(column int) int { return int(binary.NativeEndian.Uint32(records[4*(i*wireInts+column):])) }
		end := next + at(wireChildren)
		nodes[i] = syntax.Node{
			Type: words[at(wireType)], Field: words[at(wireField)], Label: words[at(wireLabel)],
			Line: at(wireLine), Col: at(wireCol), Children: pointers[next:end:end],
		}
		pointers[i], next = &nodes[i], end
		if isFunction(&nodes[i]) {
			m.lastLine[&nodes[i]] = at(wireLastLine)
		}
	}
	return m, nil
}
