package stride_test

import (
	"fmt"
	"log"

	"github.com/gfsa-go/gfsa/pad/stride"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func Example() {
	s, err := stride.Parse("[..., ::-2]")
	if err != nil {
		log.Fatal(err)
	}
	part, err := stride.Apply(tensor.Of([]int{1, 2, 3, 4, 5, 6}, 2, 3), s)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(part.Shape, part.Data)
	// Output: [2 2] [3 1 6 4]
}

func ExampleSlice_Resolve() {
	selection, err := stride.Slice{stride.Index(-1), stride.Range(10, 20, 3)}.Resolve(1_000_000, 1_000_000)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", selection)
	// Output: {Spans:[{Start:999999 Step:1 Count:1} {Start:10 Step:3 Count:4}] Shape:[4]}
}

func ExampleSlice_Permute() {
	channelsLast := stride.Slice{stride.Index(0), stride.Ellipsis(), stride.Range(0, 3, 1)}
	fmt.Println(channelsLast.Permute(0, 3, 1, 2))
	// Output: [0, 0:3, :, :] [2 0 1] <nil>
}
