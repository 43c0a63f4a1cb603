package layer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// matrix views the last two axes of a tensor.
func matrix(t tensor.Dense[float64], index ...int) *mat.Dense {
	return mat.NewDense(t.Shape[len(index)], t.Shape[len(index)+1], t.At(index...))
}

// weighVariants returns the softmax over v of eᵢ·forms[v]·eⱼ, as [i, j, v].
func weighVariants(embeddings, forms tensor.Dense[float64]) (tensor.Dense[float64], error) {
	nodes, variants := embeddings.Shape[0], forms.Shape[0]
	weights, err := tensor.New[float64](nodes, nodes, variants)
	if err != nil || nodes == 0 {
		return weights, err
	}
	e := matrix(embeddings)
	var queries, scores mat.Dense
	for v := range variants {
		queries.Mul(e, matrix(forms, v))
		scores.Mul(&queries, e.T())
		for pair, score := range scores.RawMatrix().Data {
			if notFinite(score) {
				return weights, fmt.Errorf("the embeddings of the nodes %d and %d give the score %v", pair/nodes, pair%nodes, score)
			}
			weights.Data[pair*variants+v] = score
		}
	}
	for mix := range slices.Chunk(weights.Data, variants) {
		largest := slices.Max(mix)
		for v, score := range mix {
			mix[v] = math.Exp(score - largest)
		}
		floats.Scale(1/floats.Sum(mix), mix)
	}
	return weights, nil
}

// unweighVariants is the reverse of weighVariants. It adds to byForms, and returns the
// gradient for the embeddings.
func unweighVariants(embeddings, forms, weights, byWeights, byForms tensor.Dense[float64]) tensor.Dense[float64] {
	nodes, variants := embeddings.Shape[0], forms.Shape[0]
	grad := tensor.Of(make([]float64, len(embeddings.Data)), embeddings.Shape...)
	if nodes == 0 {
		return grad
	}
	e, byScores := matrix(embeddings), mat.NewDense(nodes, nodes, nil)
	add := func(sum *mat.Dense, a, b mat.Matrix) {
		var product mat.Dense
		product.Mul(a, b)
		sum.Add(sum, &product)
	}
	var byQueries, byKeys mat.Dense
	for v := range variants {
		// A chain divides weights by their sum, so their gradient has the softmax's mean off already.
		for pair, data := 0, byScores.RawMatrix().Data; pair < len(data); pair++ {
			data[pair] = weights.Data[pair*variants+v] * byWeights.Data[pair*variants+v]
		}
		byQueries.Mul(byScores, e)
		byKeys.Mul(byScores.T(), e)
		add(matrix(byForms, v), e.T(), &byQueries)
		add(matrix(grad), &byQueries, matrix(forms, v).T())
		add(matrix(grad), &byKeys, matrix(forms, v))
	}
	return grad
}
