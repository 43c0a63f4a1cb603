package npy

import (
	"bytes"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func encode[T Element](t testing.TB, values ...T) []byte {
	var file bytes.Buffer
	require.NoError(t, Write(&file, tensor.Of(values, len(values))))
	return file.Bytes()
}

func withHeader(text string) []byte {
	return append([]byte(magic+"\x01\x00"), append([]byte{byte(len(text)), 0}, text...)...)
}

func readError[T Element](file []byte) error {
	_, err := Read[T](bytes.NewReader(file))
	return err
}

func TestReadsManyChunksFromFilesAndPipes(t *testing.T) {
	narrow, wide := make([]int32, 5*chunkValues+3), make([]float64, 5*chunkValues+3)
	for i := range narrow {
		narrow[i], wide[i] = int32(i), float64(i)
	}
	for _, file := range [][]byte{encode(t, narrow...), encode(t, wide...)} {
		for _, r := range []io.Reader{bytes.NewReader(file), bytes.NewBuffer(file)} {
			got, err := Read[float64](r)
			require.NoError(t, err)
			require.Equal(t, wide, got.Data)
		}
	}
}

func TestValuesMustFitAnIntegerType(t *testing.T) {
	for i, err := range []error{
		readError[int8](encode(t, 128)),
		readError[uint64](encode(t, -1)),
		readError[int64](encode[uint64](t, 1<<63)),
		readError[int64](encode(t, 0x1p63)),
		readError[int32](encode[float32](t, 0x1p31)),
		readError[int](encode(t, 0.5)),
		readError[int](encode(t, math.NaN())),
		readError[bool](encode(t, 2)),
	} {
		assert.ErrorContains(t, err, "whole numbers", "case %d", i)
	}
	assert.NoError(t, readError[int64](encode(t, -0x1p63)))
	assert.NoError(t, readError[uint64](encode[int64](t, math.MaxInt64)))
}

func TestBadFilesAreExplainedCheaply(t *testing.T) {
	header := func(descr, shape string) []byte {
		return withHeader("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for want, file := range map[string][]byte{
		"not an .npy":       []byte("1,2,3\n4,5,6\n"),
		".npz archive":      []byte("PK\x03\x04......"),
		"version 4.0":       []byte(magic + "\x04\x00"),
		"inside its header": encode(t, 1)[:20],
		"the limit is":      []byte(magic + "\x02\x00\xff\xff\xff\xff"),
		"damaged":           withHeader("{}"),
		"holds only 0":      header("'<f8'", "(1000000000,)"),
		"claims more":       header("'<f8'", "(4294967296, 4294967296)"),
		"size of an axis":   header("'<f8'", "(-1,)"),
		"pickled":           header("'|O'", "(1,)"),
		"named fields":      header("[('a', '<f8')]", "(1,)"),
		"not supported":     header("'<c16'", "(1,)"),
	} {
		assert.ErrorContains(t, readError[float64](file), want)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))
}

func open(t *testing.T, file []byte) *Archive {
	a, err := OpenArchive(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return a
}

func TestArchiveRoundTripsAndNoticesDamage(t *testing.T) {
	want := tensor.Of([]uint8("some values"), 11)
	for _, deflate := range []bool{true, false} {
		var file bytes.Buffer
		w := NewArchiveWriter(&file)
		w.Deflate = deflate
		require.NoError(t, Put(w, "a", want))
		require.ErrorContains(t, Put(w, "a", want), "already has")
		require.NoError(t, w.Close())

		a := open(t, file.Bytes())
		got, err := Get[uint8](a, "a")
		require.NoError(t, err)
		require.Equal(t, want, got)
		_, err = Get[uint8](a, "b")
		require.EqualError(t, err, `the archive has no array "b": it holds ["a"]`)
		if !deflate {
			_, err = Get[uint8](open(t, bytes.Replace(file.Bytes(), []byte("some"), []byte("same"), 1)), "a")
			require.ErrorIs(t, err, zip.ErrChecksum)
		}
	}
}

func TestArchiveLimitsDecompression(t *testing.T) {
	var file bytes.Buffer
	w := NewArchiveWriter(&file)
	w.Deflate = true
	const count = freeBytes / 8 * 2 / 3 // as float64, one array fits and two do not
	for _, name := range []string{"a", "b"} {
		require.NoError(t, Put(w, name, tensor.Of(make([]uint8, count), count)))
	}
	require.NoError(t, w.Close())
	a := open(t, file.Bytes())
	_, err := Get[float64](a, "a")
	require.NoError(t, err)
	_, err = Get[float64](a, "b")
	require.ErrorContains(t, err, `array "b": it expands past the limit`)
}

func TestWhatIsWrittenCanBeReadHoweverWellItCompresses(t *testing.T) {
	var file bytes.Buffer
	w := NewArchiveWriter(&file)
	w.Deflate = true
	const count = freeBytes + freeBytes/8
	require.NoError(t, Put(w, "zeros", tensor.Of(make([]uint8, count), count)))
	require.NoError(t, w.Close())
	_, err := Get[uint8](open(t, file.Bytes()), "zeros")
	require.NoError(t, err)
}

func FuzzRead(f *testing.F) {
	f.Add(encode(f, 1.5, 2))
	f.Add(append(withHeader("{'descr':'>f2','fortran_order':True,'shape':(2,3)}"), strings.Repeat("<\x00", 6)...))
	f.Fuzz(func(t *testing.T, file []byte) {
		if got, err := Read[int16](bytes.NewReader(file)); err == nil {
			require.NoError(t, got.Validate())
		}
	})
}
