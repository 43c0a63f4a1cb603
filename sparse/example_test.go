package sparse_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/sparse"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func ExampleCOO_ApplyAdd() {
	// Add rows 0 and 2 of the input into row 1 of the output. The columns are a batch.
	op := sparse.COO{In: [][]int32{{0, 2}}, Out: [][]int32{{1, 1}}, Values: []float64{1, 10}}
	in := tensor.Of([]float64{1, 2, 3, 4, 5, 6}, 3, 2)
	out := tensor.Of(make([]float64, 4), 2, 2)
	if err := op.ApplyAdd(out, []int{0}, in, []int{0}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Data)
	// Output: [0 0 51 62]
}

// A gambler with 1 coin bets on a fair toss until she has 3 coins or none.
func ExampleLU() {
	const one, two, ruined, rich = 0, 1, 2, 3
	toss := func(to int32) sparse.Entry { return sparse.Entry{Col: to, Scale: 0.5} }
	chain := &sparse.BlockMatrix{
		Size: 1, Cols: 5, // the last column is for closed loops
		Start:   []int32{0, 2, 4},
		Entries: []sparse.Entry{toss(ruined), toss(two), toss(one), toss(rich)},
		Tables:  [][]float64{{1}},
	}
	ctx := context.Background()
	ordering := must(sparse.Order(ctx, chain, sparse.Budget{Updates: 100, Blocks: 100}))
	lu := must(sparse.NewLU(chain, ordering))
	if err := lu.Factor(ctx, func(int32) []float64 { return []float64{1} }); err != nil {
		log.Fatal(err)
	}
	x := make([]float64, chain.Cols)
	if err := lu.Visits(x, []sparse.Seed{{State: one, Mass: 1}}, new(sparse.Workspace)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ruined %.3f, rich %.3f\n", x[ruined], x[rich])
	// Output: ruined 0.667, rich 0.333
}
