package wide

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func (a Float) big() *big.Float {
	return new(big.Float).SetMantExp(big.NewFloat(a.fraction), a.steps*stepBits)
}

func TestArithmeticRoundsAsBigFloatDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		got, want := Float{}, big.NewFloat(0)
		for range 40 {
			x := math.Ldexp(rapid.Float64Range(0, 1).Draw(t, "fraction"), rapid.IntRange(-1074, 1023).Draw(t, "exponent"))
			require.Equal(t, x, Of(x).Float64())
			switch op := rapid.SampledFrom([]rune("+*/>")).Draw(t, "operation"); {
			case op == '+':
				got, want = got.Add(Of(x)), want.Add(want, big.NewFloat(x))
			case op == '*':
				got, want = got.Mul(Of(x)), want.Mul(want, big.NewFloat(x))
			case op == '>':
				if got = got.Max(Of(x)); want.Cmp(big.NewFloat(x)) < 0 {
					want = big.NewFloat(x)
				}
			case x > 0:
				got, want = got.Div(Of(x)), want.Quo(want, big.NewFloat(x))
			}
			require.Zero(t, want.Cmp(got.big()), "%v is not %v", got, want)
		}
	})
}
