// Package spool holds bytes that cannot be written to their destination yet: in memory
// while they are few, and then in a temporary file.
package spool

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

const (
	// memoryBytes is the most that a spool gathers before it writes to its file.
	memoryBytes = 1 << 20
	// Past smallBytes it takes all that memory at once, which is cheaper than growing.
	smallBytes = 16 << 10
)

// A Spool is written and then read back. Its zero value is empty, and it must be closed.
type Spool struct {
	Dir string // for the file; by default the system's temporary folder

	file    *os.File
	spilled int64
	tail    []byte // what follows the file's bytes
	named   bool   // the file is still in its folder
}

// Write appends p.
func (s *Spool) Write(p []byte) (int, error) {
	if size := len(s.tail) + len(p); size <= memoryBytes {
		if size > smallBytes && cap(s.tail) < memoryBytes {
			s.tail = append(make([]byte, 0, memoryBytes), s.tail...)
		}
		s.tail = append(s.tail, p...)
		return len(p), nil
	}
	if err := s.spill(s.tail, p); err != nil {
		return 0, fmt.Errorf("holding output in a temporary file: %w", err)
	}
	s.tail = s.tail[:0]
	return len(p), nil
}

func (s *Spool) spill(pieces ...[]byte) error {
	if s.file == nil {
		file, err := os.CreateTemp(s.Dir, ".gfsa-spool-*")
		if err != nil {
			return err
		}
		// Where an open file can lose its name, not even a kill leaves it behind.
		s.file, s.named = file, os.Remove(file.Name()) != nil
	}
	for _, piece := range pieces {
		n, err := s.file.Write(piece)
		if s.spilled += int64(n); err != nil {
			return err
		}
	}
	return nil
}

// Size returns the number of bytes written.
func (s *Spool) Size() int64 { return s.spilled + int64(len(s.tail)) }

// Section returns a reader of n bytes from an offset. They must have been written.
func (s *Spool) Section(offset, n int64) io.Reader {
	inFile := min(max(s.spilled-offset, 0), n)
	tail := bytes.NewReader(s.tail[max(offset-s.spilled, 0):][:n-inFile])
	if inFile == 0 {
		return tail
	}
	return io.MultiReader(io.NewSectionReader(s.file, offset, inFile), tail)
}

// Reader returns a reader of everything.
func (s *Spool) Reader() io.Reader { return s.Section(0, s.Size()) }

// WriteTo copies everything to w.
func (s *Spool) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, s.Reader()) }

// Close discards the contents, and leaves the spool empty.
func (s *Spool) Close() {
	if s.file != nil {
		s.file.Close()
		if s.named {
			os.Remove(s.file.Name())
		}
	}
	*s = Spool{Dir: s.Dir}
}
