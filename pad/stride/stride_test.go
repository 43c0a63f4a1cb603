package stride_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gfsa-go/gfsa/pad/stride"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func ramp(shape ...int) tensor.Dense[int] {
	d := must(tensor.New[int](shape...))
	for i := range d.Data {
		d.Data[i] = i
	}
	return d
}

// drawCase returns a tensor and a slice that is valid for it.
func drawCase(t *rapid.T) (tensor.Dense[int], stride.Slice) {
	shape := rapid.SliceOfN(rapid.SampledFrom([]int{3, 2, 4, 1, 21, 0}), 0, 4).Draw(t, "shape")
	bound := rapid.OneOf(rapid.Int64Range(-5, 5), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))
	step := rapid.SampledFrom([]int64{1, 2, -1, 3, -2, math.MinInt64, math.MaxInt64})
	var s stride.Slice
	for _, n := range shape {
		e := stride.Range(bound.Draw(t, "begin"), bound.Draw(t, "end"), step.Draw(t, "step"))
		e.OpenBegin, e.OpenEnd = rapid.IntRange(0, 3).Draw(t, "begin kind") < 3, rapid.Bool().Draw(t, "open end")
		if n > 0 && rapid.IntRange(0, 4).Draw(t, "kind") == 4 {
			e = stride.Index(int64(rapid.IntRange(-n, n-1).Draw(t, "index")))
		}
		s = append(s, e)
	}
	if rapid.Bool().Draw(t, "ellipsis") {
		from := rapid.IntRange(0, len(s)).Draw(t, "from")
		s = slices.Replace(s, from, rapid.IntRange(from, len(s)).Draw(t, "to"), stride.Ellipsis())
	}
	for range rapid.IntRange(0, 2).Draw(t, "new axes") {
		s = slices.Insert(s, rapid.IntRange(0, len(s)).Draw(t, "at"), stride.NewAxis())
	}
	return ramp(shape...), s
}

// walk is the plain twin of Apply's loops.
func walk(x tensor.Dense[int], spans []stride.Span, index ...int) []int {
	if len(spans) == 0 {
		return x.At(index...)
	}
	out := []int{}
	for i := range spans[0].Count {
		out = append(out, walk(x, spans[1:], append(index, spans[0].Start+i*spans[0].Step)...)...)
	}
	return out
}

func TestApplyTakesWhatResolveSays(t *testing.T) {
	var got tensor.Dense[int] // reused, so that stale values would show
	check := func(t require.TestingT, x tensor.Dense[int], s stride.Slice) {
		selection := must(s.Resolve(x.Shape...))
		require.NoError(t, stride.ApplyInto(&got, x, s))
		require.Equal(t, selection.Shape, got.Shape)
		require.True(t, slices.Equal(walk(x, selection.Spans), got.Data), "%v of shape %v", s, x.Shape)
	}
	rapid.Check(t, func(t *rapid.T) {
		x, s := drawCase(t)
		check(t, x, s)
	})
	large := ramp(801, 701) // enough for every core
	for _, text := range []string{"::-1, 1::2", "::2, 1:-1", "::-1, ::-1", "..."} {
		check(t, large, must(stride.Parse(text)))
	}
}

func TestEveryFormSelectsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, s := drawCase(t)
		for _, form := range []stride.Slice{
			must(stride.Parse(s.String())),
			must(must(s.TensorFlow()).Slice()),
			must(s.OpenVINO().Slice()),
		} {
			require.Equal(t, must(stride.Apply(x, s)), must(stride.Apply(x, form)))
		}
	})
}

func TestPermuteCommutesWithTranspose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, s := drawCase(t)
		order := rapid.Permutation(ramp(x.Rank()).Data).Draw(t, "order")
		permuted, outputOrder, err := s.Permute(order...)
		require.NoError(t, err)
		require.Equal(t,
			must(must(stride.Apply(x, s)).Transpose(outputOrder...)),
			must(stride.Apply(must(x.Transpose(order...)), permuted)))
	})
}

func TestUnpermuteUndoesPermute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := ramp(9).Data
		masks := stride.Masks{stride.EndMask: list, stride.ShrinkAxisMask: rapid.SliceOfN(rapid.IntRange(0, 1), 0, 3).Draw(t, "shrink")}
		in, out := rapid.IntRange(0, 6).Draw(t, "input rank"), rapid.IntRange(0, 6).Draw(t, "output rank")
		require.NoError(t, masks.Permute(stride.EndMask, in, out))
		require.NoError(t, masks.Unpermute(stride.EndMask, in, out))
		require.Equal(t, list, masks[stride.EndMask])
	})
}

func TestParseReadsTextAsPeopleTypeIt(t *testing.T) {
	for text, want := range map[string]string{
		"...,:4":                     "[..., :4]",
		"\ufeff [ … , −1 , ]\r\n":    "[..., -1]",
		"[(1, np.newaxis)]":          "[1, None]",
		"Ellipsis, None:+3:None, ::": "[..., :3, :]",
		":99999999999999999999":      "[:9223372036854775807]",
		"[()]":                       "[()]",
	} {
		assert.Equal(t, want, must(stride.Parse(text)).String())
	}
	for _, text := range []string{"", "[]", ",", "[1", "1 2", "1;2", "[[1, 2]]", "1:2:3:4", "1.5", "1,,2", "True",
		"99999999999999999999x", strings.Repeat("1,", stride.MaxEntries+1)} {
		assert.ErrorIs(t, errOf(stride.Parse(text)), stride.ErrSyntax, "%q", text)
	}
}

func TestErrorsNameTheBrokenRule(t *testing.T) {
	zero, back := []int64{0}, []int64{-1}
	for i, c := range []struct{ want, got error }{
		{stride.ErrZeroStride, errOf(stride.Parse("::0"))},
		{stride.ErrMultipleEllipses, errOf(stride.Parse("..., ..."))},
		{stride.ErrTooManyIndices, errOf(must(stride.Parse("0, 0")).Resolve(3))},
		{stride.ErrIndexRange, errOf(stride.Slice{stride.Index(-4)}.Resolve(3))},
		{stride.ErrLength, errOf(stride.TensorFlow{Begin: zero}.Slice())},
		{stride.ErrLength, errOf(slices.Repeat(stride.Slice{stride.NewAxis()}, 65).TensorFlow())},
		{stride.ErrShrinkStride, errOf(stride.TensorFlow{Begin: zero, End: zero, Strides: back, ShrinkAxisMask: 1}.Slice())},
		{stride.ErrTooShort, errOf(stride.PermuteArray(zero, nil, 4, 4))},
		{stride.ErrRank, errOf(stride.ExtendMask(zero, 0, nil, nil, math.MaxInt))},
	} {
		assert.ErrorIs(t, c.got, c.want, "case %d", i)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("[1, None, ..., ::-2]")
	f.Add("-9223372036854775809:9:-9223372036854775808")
	x := ramp(2, 3, 4)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := stride.Parse(text)
		if err != nil {
			return
		}
		require.Equal(t, s, must(stride.Parse(s.String())))
		if out, err := stride.Apply(x, s); err == nil {
			require.NoError(t, out.Validate())
		}
	})
}
