package ragged_test

import (
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/pad/ragged"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func Example() {
	walks := ragged.FromRows([][]int{{4, 2, 7}, {}, {5}})
	padded, err := walks.ToDense(ragged.Padding[int]{Default: tensor.Scalar(-1)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(walks, walks.Shape())
	fmt.Println(padded.Data, padded.Shape)
	// Output:
	// [[4 2 7] [] [5]] [3, [3, 0, 1]]
	// [4 2 7 -1 -1 -1 5 -1 -1] [3 3]
}

func ExampleTensor_BroadcastTo() {
	words := ragged.FromRows([][]string{{"a", "rose"}, {"is"}})
	speakers, err := ragged.FromDense(tensor.Of([]string{"A", "B"}, 2, 1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(speakers.BroadcastTo(words.Shape()))
	// Output: [[A A] [B]] <nil>
}
