// Command ragged times pad/ragged and pad/stride, and prints a JSON line for each workload.
//
// With N rows and width L, the ragged input's row i has (37i+11) mod (L+1) values, the dense
// input is N×L and the column is N×1. Value k of each is the float32 k mod 251. Every call
// starts from row splits and flat values. The checksum is the sum of result[k]·(k mod 13 + 1).
//
// Each workload is timed allocating its result and reusing it, beside a plain copy of the
// result made in the same two ways. Set GOMAXPROCS=1 to time one core. The script
// internal/bench/tensors.py sets these figures beside the peers'.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"
	"time"

	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/pad/stride"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// A workload computes its result, in new memory unless told to reuse the last result's.
type workload struct {
	name string
	run  func(reuse bool) []float32
}

type result struct {
	Op          string  `json:"op"`
	Size        string  `json:"size"`
	First       float64 `json:"first_us"`
	Median      float64 `json:"median_us"`
	Reused      float64 `json:"reused_us"`
	Copy        float64 `json:"memcpy_us"`
	CopyToNew   float64 `json:"memcpy_alloc_us"`
	ResultBytes int     `json:"result_bytes"`
	Checksum    int64   `json:"checksum"`
}

func main() {
	out := json.NewEncoder(os.Stdout)
	for _, size := range []struct {
		name        string
		rows, width int
	}{{"small", 32, 16}, {"medium", 1024, 256}, {"large", 16384, 1024}} {
		for _, w := range workloads(size.rows, size.width) {
			start := time.Now()
			values := w.run(false)
			first := time.Since(start)
			spare := slices.Clone(values)
			check(out.Encode(result{
				Op: w.name, Size: size.name, ResultBytes: 4 * len(values), Checksum: checksum(values),
				First:     micros(first),
				Median:    medianMicros(func() { w.run(false) }),
				Reused:    medianMicros(func() { w.run(true) }),
				Copy:      medianMicros(func() { copy(spare, values) }),
				CopyToNew: medianMicros(func() { spare = slices.Clone(values) }),
			}))
		}
	}
}

func workloads(rows, width int) []workload {
	splits := make([]int, rows+1)
	for i := range rows {
		splits[i+1] = splits[i] + (37*i+11)%(width+1)
	}
	values, dense, column := ramp(splits[rows]), ramp(rows, width), ramp(rows, 1)
	input := func() ragged.Tensor[float32] { return must(ragged.FromRowSplits(values, splits)) }
	padding := ragged.Padding[float32]{Default: tensor.Scalar[float32](-1), Shape: dense.Shape}
	slicing := func(text string) func(*tensor.Dense[float32]) []float32 {
		s := must(stride.Parse(text))
		return func(dst *tensor.Dense[float32]) []float32 {
			check(stride.ApplyInto(dst, dense, s))
			return dst.Data
		}
	}
	return []workload{
		newWorkload("to_dense", func(dst *tensor.Dense[float32]) []float32 {
			check(input().ToDenseInto(dst, padding))
			return dst.Data
		}),
		newWorkload("to_dense_grad", func(dst *ragged.Gradient[float32]) []float32 {
			check(ragged.ToDenseGradInto(dst, input(), padding, dense))
			return dst.Values.Data
		}),
		newWorkload("tile", func(dst *ragged.Tensor[float32]) []float32 {
			check(input().TileInto(dst, 2, 2))
			return dst.At()
		}),
		newWorkload("broadcast_to", func(dst *ragged.Tensor[float32]) []float32 {
			check(must(ragged.FromDense(column)).BroadcastInto(dst, input().Shape()))
			return dst.At()
		}),
		newWorkload("slice_step", slicing("[::-1, 1::2]")),
		newWorkload("slice_rows", slicing("[::2, 1:-1]")),
	}
}

func newWorkload[D any](name string, into func(dst *D) []float32) workload {
	var dst, empty D
	return workload{name, func(reuse bool) []float32 {
		if !reuse {
			dst = empty
		}
		return into(&dst)
	}}
}

func ramp(shape ...int) tensor.Dense[float32] {
	t := must(tensor.New[float32](shape...))
	for k := range t.Data {
		t.Data[k] = float32(k % 251)
	}
	return t
}

func checksum(values []float32) int64 {
	var total int64
	for k, v := range values {
		total += int64(v) * int64(k%13+1)
	}
	return total
}

// medianMicros warms job up, then times at least 15 calls and at least 0.3 s. With fewer
// calls, the median of a large result would time the heap's growth, which first_us shows.
func medianMicros(job func()) float64 {
	job()
	var times []time.Duration
	for began := time.Now(); len(times) < 15 || time.Since(began) < 300*time.Millisecond; {
		start := time.Since(began) // reads one clock, where time.Now reads two
		job()
		times = append(times, time.Since(began)-start)
	}
	slices.Sort(times)
	return micros(times[len(times)/2])
}

func micros(d time.Duration) float64 { return float64(d.Nanoseconds()) / 1e3 }

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
