package npy

import (
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// Load hands an archive's file to read, and puts the file's name before its error.
func Load[T any](path string, read func(r io.ReaderAt, size int64) (*T, error)) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: an .npz archive must be a plain file, not a folder, pipe or device", path)
	}
	value, err := read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// GetJSON decodes an array of bytes that holds JSON text.
func (a *Archive) GetJSON(name string, into any) error {
	text, err := Get[uint8](a, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text.Data, into); err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return nil
}

// PutJSON adds a value as an array of bytes that holds JSON text, with map keys in order.
func (a *ArchiveWriter) PutJSON(name string, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return Put(a, name, tensor.Of(text, len(text)))
}
