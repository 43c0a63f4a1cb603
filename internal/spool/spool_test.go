package spool

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSectionsAcrossTheFileAndMemory(t *testing.T) {
	s := Spool{Dir: t.TempDir()}
	var want []byte
	for i, size := range []int{5, memoryBytes - 5, 1, 0, memoryBytes + 3, 100, 7} {
		piece := bytes.Repeat([]byte{byte(i), 100, 200}, size)[:size]
		_, err := s.Write(piece)
		require.NoError(t, err)
		want = append(want, piece...)

		for _, back := range []int{0, 3, 200, len(want)} {
			offset := max(len(want)-back, 0)
			n := (len(want) - offset) * 9 / 10
			got, err := io.ReadAll(s.Section(int64(offset), int64(n)))
			require.NoError(t, err)
			require.True(t, bytes.Equal(want[offset:][:n], got), "%d bytes at %d after write %d", n, offset, i)
		}
	}
	var whole bytes.Buffer
	_, err := s.WriteTo(&whole)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, whole.Bytes()))

	s.Close()
	left, err := os.ReadDir(s.Dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestOnlyALargeSpoolNeedsItsFolder(t *testing.T) {
	s := Spool{Dir: filepath.Join(t.TempDir(), "absent")}
	_, err := s.Write(make([]byte, memoryBytes))
	require.NoError(t, err)
	_, err = s.Write([]byte{1})
	require.ErrorIs(t, err, os.ErrNotExist)
}
