package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

const (
	magic = "\x93NUMPY"

	maxHeaderBytes  = 1<<16 - 1 // all that version 1 can hold; NumPy itself stops at 10,000
	maxRank         = 64        // NumPy's limit
	headerAlignment = 64
)

// A header describes the values that follow it.
type header struct {
	dtype   dtype
	fortran bool
	shape   []int
}

func readHeader(r io.Reader) (header, error) {
	var prefix [len(magic) + 2]byte
	n, err := io.ReadFull(r, prefix[:])
	switch start := string(prefix[:n]); {
	case err != nil && !endedEarly(err):
		return header{}, err
	case strings.HasPrefix(start, "PK"):
		return header{}, errors.New("this is an .npz archive, not one array: write it with numpy.save")
	case err != nil || !strings.HasPrefix(start, magic):
		return header{}, errors.New("not an .npy file: write it with numpy.save")
	}
	major, minor := prefix[len(magic)], prefix[len(magic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return header{}, fmt.Errorf(".npy version %d.%d is not supported: use 1.0, 2.0 or 3.0", major, minor)
	}
	var length [4]byte
	field := length[:]
	if major == 1 {
		field = length[:2]
	}
	if err := readHeaderPart(r, field); err != nil {
		return header{}, err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxHeaderBytes {
		return header{}, fmt.Errorf("the header claims to be %d bytes long: the limit is %d", size, maxHeaderBytes)
	}
	text := make([]byte, size)
	if err := readHeaderPart(r, text); err != nil {
		return header{}, err
	}
	return parseHeader(string(text))
}

func readHeaderPart(r io.Reader, part []byte) error {
	_, err := io.ReadFull(r, part)
	if endedEarly(err) {
		return errors.New("the file ends inside its header: it was cut short")
	}
	return err
}

func endedEarly(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// headerEntry matches one key and value of the header, which is a Python dict literal.
var headerEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](\w+)['"]\s*:\s*('[^']*'|"[^"]*"|\([^)]*\)|\w+|\[)`)
})

func parseHeader(text string) (header, error) {
	entries := map[string]string{}
	for _, match := range headerEntry().FindAllStringSubmatch(text, -1) {
		entries[match[1]] = match[2]
	}
	descr, order, shape := entries["descr"], entries["fortran_order"], entries["shape"]
	if descr == "[" {
		return header{}, errors.New("the array has named fields: save one field as a plain array")
	}
	if descr == "" || order != "True" && order != "False" || !strings.HasPrefix(shape, "(") {
		return header{}, fmt.Errorf("the header %.100q is damaged: it needs descr, fortran_order and shape", strings.TrimSpace(text))
	}
	h := header{fortran: order == "True"}
	var err error
	if h.dtype, err = parseDtype(strings.Trim(descr, `'"`)); err != nil {
		return header{}, err
	}
	h.shape, err = parseShape(shape)
	return h, err
}

func parseShape(tuple string) ([]int, error) {
	sizes := strings.FieldsFunc(tuple, func(r rune) bool { return strings.ContainsRune("(), \t\n", r) })
	if err := checkRank(len(sizes)); err != nil {
		return nil, err
	}
	shape := make([]int, len(sizes))
	for axis, size := range sizes {
		n, err := strconv.Atoi(strings.TrimSuffix(size, "L")) // Python 2 wrote 3L
		if err != nil || n < 0 {
			return nil, fmt.Errorf("the header is damaged: %.30q is not the size of an axis", size)
		}
		shape[axis] = n
	}
	return shape, nil
}

func checkRank(rank int) error {
	if rank > maxRank {
		return fmt.Errorf("the array has %d axes: the limit is %d", rank, maxRank)
	}
	return nil
}

func writeHeader(w io.Writer, descr string, shape []int) error {
	// A streamed array is never in memory at once, so it may be larger than a tensor.
	if _, err := tensor.Size(shape...); err != nil && !errors.Is(err, tensor.ErrTooLarge) {
		return err
	}
	if err := checkRank(len(shape)); err != nil {
		return err
	}
	sizes := make([]string, len(shape))
	for axis, size := range shape {
		sizes[axis] = strconv.Itoa(size)
	}
	tuple := strings.Join(sizes, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple)
	out := []byte(magic + "\x01\x00")
	used := len(out) + 2 + len(text) + 1
	text += strings.Repeat(" ", -used&(headerAlignment-1)) + "\n"
	out = binary.LittleEndian.AppendUint16(out, uint16(len(text)))
	_, err := w.Write(append(out, text...))
	return err
}
