package train

import "math"

// A loss scores a query's probability for every node, and writes its derivative by each.
type loss func(q query, probs, cotangent []float64) float64

const (
	leastProb = 1e-30 // added to a right answer's probability, so that 0 has a logarithm
	leastRest = 1e-9  // likewise for what a wrong answer leaves to the others
)

// edgeLoss is binary cross-entropy on shifted logits. It wants right answers above
// exp(−rightShift) and wrong ones below exp(−wrongShift). Without a shift, the many right
// answers of one walker would compete for a probability that sums to 1.
func edgeLoss(rightShift, wrongShift float64) loss {
	rightGain, wrongGain := math.Exp(rightShift), math.Exp(wrongShift)
	return func(q query, probs, cotangent []float64) float64 {
		var sum float64
		targets, product := q.targets, 1.0 // one logarithm serves many factors
		for node, p := range probs {
			if len(targets) > 0 && int(targets[0]) == node {
				targets, p = targets[1:], p+leastProb
				total := rightGain*p + 1 - p
				product *= total / (rightGain * p)
				cotangent[node] = -1 / (p * total)
			} else {
				rest := 1 + leastRest - p
				total := wrongGain*p + rest
				product *= total / rest
				cotangent[node] = wrongGain * (1 + leastRest) / (rest * total)
			}
			if product > 1e200 {
				sum, product = sum+math.Log(product), 1
			}
		}
		return sum + math.Log(product)
	}
}

// rankLoss is the cross-entropy of each right answer against the wrong ones alone, which
// is how a filtered rank compares them. A pair that no walk reaches costs a fixed amount.
func rankLoss(q query, probs, cotangent []float64) float64 {
	const unreached = 1e-6
	for node := range cotangent {
		cotangent[node] = 1
	}
	for _, right := range [...][]int32{q.targets, q.known} {
		for _, node := range right {
			cotangent[node] = 0
		}
	}
	wrong := unreached * float64(len(probs))
	for node, p := range probs {
		wrong += p * cotangent[node]
	}
	var sum, slope float64
	for _, node := range q.targets {
		p := probs[node] + unreached
		sum, slope = sum+math.Log1p(wrong/p), slope+1/(p+wrong)
	}
	for node := range cotangent {
		cotangent[node] *= slope
	}
	for _, node := range q.targets {
		p := probs[node] + unreached
		cotangent[node] = 1/(p+wrong) - 1/p
	}
	return sum
}
