package display

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHarmless(t *testing.T) {
	assert.Equal(t, `café 東京 "it's"`, Harmless(`café 東京 "it's"`))
	assert.Equal(t, `\x1b[0m\r\n\u009b\u202e`+"\ufffd", Harmless("\x1b[0m\r\n\u009b\u202e\x9b"))
}

func TestBar(t *testing.T) {
	for fraction, want := range map[float64]string{-1: "", 0: "", 0.01: "", 0.375: "█▌", 1: "████", 2: "████"} {
		assert.Equal(t, want, Bar(fraction, 4), fraction)
	}
	assert.Empty(t, Bar(math.NaN(), 4))
}
