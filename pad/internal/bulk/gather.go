package bulk

// A Grid is rows of Width places. Place i of row r is Start + r*RowStep + i*Step.
type Grid struct{ Start, Width, Step, RowStep int }

// Gather fills dst, which holds one or more whole rows, with the values of src on a grid.
func Gather[T any](dst, src []T, g Grid) {
	if gatherFast(dst, src, g) {
		return
	}
	for start := g.Start; len(dst) > 0; dst, start = dst[g.Width:], start+g.RowStep {
		if g.Step == 1 {
			copy(dst, src[start:start+g.Width])
		} else {
			gatherRow(dst[:g.Width], src, start, g.Step)
		}
	}
}

// gatherRow sets dst[i] = src[start+i*step].
func gatherRow[T any](dst, src []T, start, step int) {
	// Constant indices need no bounds checks.
	for ; step == 2 && len(dst) >= 8; dst, start = dst[8:], start+16 {
		d, s := (*[8]T)(dst), (*[15]T)(src[start:start+15])
		d[0], d[1], d[2], d[3] = s[0], s[2], s[4], s[6]
		d[4], d[5], d[6], d[7] = s[8], s[10], s[12], s[14]
	}
	for i := range dst {
		dst[i] = src[start]
		start += step
	}
}
