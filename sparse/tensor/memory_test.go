package tensor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func TestNewRefusesMoreThanMemory(t *testing.T) {
	_, err := tensor.New[[1 << 20]byte](1 << 30)
	require.ErrorIs(t, err, tensor.ErrTooLarge)
}
