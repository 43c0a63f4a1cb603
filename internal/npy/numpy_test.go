package npy

import (
	"bytes"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// python runs a script that has NumPy as np, and returns its output.
func python(t *testing.T, script string, input []byte) []byte {
	if exec.Command("python3", "-c", "import numpy").Run() != nil {
		t.Skip("needs python3 with NumPy")
	}
	var stderr bytes.Buffer
	cmd := exec.Command("python3", "-c", "import io, sys, zipfile, numpy as np\n"+script)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return out
}

func TestReadsWhatNumPyWrites(t *testing.T) {
	a := open(t, python(t, `
with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED) as z:
    def put(name, array, version=None):
        with z.open(name + ".npy", "w", force_zip64=True) as f:
            np.lib.format.write_array(f, array, version)
    for code in "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
        for end in "<>":
            for order in "CF":
                for v in 1, 2, 3:
                    put(f"ramp {code}{end}{order}{v}", np.arange(24).reshape(2, 3, 4).astype(end + code, order=order), (v, 0))
    halves = np.arange(1 << 16, dtype="u2").view("f2")
    put("halves", halves)
    put("widened", halves.astype("f8"))
`, nil))
	get := func(name string) tensor.Dense[float64] {
		got, err := Get[float64](a, name)
		require.NoError(t, err)
		return got
	}
	require.Len(t, a.Names(), 12*2*2*3+2)
	for _, name := range a.Names() {
		if !strings.HasPrefix(name, "ramp") {
			continue
		}
		want := tensor.Of(make([]float64, 24), 2, 3, 4)
		for i := range want.Data {
			if want.Data[i] = float64(i); strings.Contains(name, "b1") {
				want.Data[i] = min(1, float64(i))
			}
		}
		require.Equal(t, want, get(name), name)
	}
	halves := get("halves").Data
	for i, want := range get("widened").Data {
		require.True(t, math.Float64bits(want) == math.Float64bits(halves[i]) || math.IsNaN(want) && math.IsNaN(halves[i]), "half %#x", i)
	}
}

func TestNumPyReadsWhatIsWritten(t *testing.T) {
	var file bytes.Buffer
	w := NewArchiveWriter(&file)
	require.NoError(t, Put(w, "matrix", tensor.Of([]float32{1, 2.5}, 2, 1)))
	require.NoError(t, Put(w, "empty", tensor.Of([]int64{}, 0)))
	w.Deflate = true
	require.NoError(t, Put(w, "flag", tensor.Scalar(true)))
	member, err := w.Create("names")
	require.NoError(t, err)
	require.NoError(t, WriteStrings(member, slices.Values([]string{"é𝄞", "", "abc"}), 3, 3))
	member, err = w.Create("format")
	require.NoError(t, err)
	require.NoError(t, WriteStrings(member, slices.Values([]string{"csr"}), 3))
	require.NoError(t, w.Close())

	out := python(t, `
for name, a in np.load(io.BytesIO(sys.stdin.buffer.read())).items():
    print(name, a.dtype, ascii(a.tolist()), end="; ")
`, file.Bytes())
	require.Equal(t, `matrix float32 [[1.0], [2.5]]; empty int64 []; flag bool True; `+
		`names <U3 ['\xe9\U0001d11e', '', 'abc']; format <U3 'csr'; `, string(out))
}
