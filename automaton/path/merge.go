package path

import (
	"encoding/binary"
	"slices"
)

// merge keeps one of each set of points from which walkers behave alike. It starts from a
// single class, and splits classes until the points of each agree on whether they may stop,
// and on what share of their arcs takes each step into each class.
func merge(points []point) []point {
	class, sizes := make([]int, len(points)), []int{len(points)}
	var signer signer
	for {
		refined, numbers := make([]int, len(points)), make(map[string]int, len(sizes))
		var newSizes []int
		for i, p := range points {
			n := len(newSizes)
			if sizes[class[i]] > 1 {
				signature := signer.sign(p, class[i], class)
				if known, ok := numbers[string(signature)]; ok {
					n = known
				} else {
					numbers[string(signature)] = n
				}
			}
			if refined[i] = n; n == len(newSizes) {
				newSizes = append(newSizes, 0)
			}
			newSizes[n]++
		}
		if len(newSizes) == len(sizes) {
			break
		}
		class, sizes = refined, newSizes
	}

	// Classes are numbered in order of their first points.
	var merged []point
	for i, p := range points {
		if class[i] == len(merged) {
			for k := range p.next {
				p.next[k].to = class[p.next[k].to]
			}
			merged = append(merged, p)
		}
	}
	return merged
}

// A signer holds scratch memory.
type signer struct {
	arcs      []int
	signature []byte
}

// sign returns bytes that are equal for points that stay in one class, valid until the next call.
func (s *signer) sign(p point, own int, class []int) []byte {
	s.arcs = s.arcs[:0]
	for _, a := range p.next {
		s.arcs = append(s.arcs, a.step*MaxPoints+class[a.to])
	}
	slices.Sort(s.arcs)
	s.signature = binary.AppendUvarint(s.signature[:0], uint64(own))
	if s.signature = append(s.signature, 0); p.mayStop {
		s.signature[len(s.signature)-1] = 1
	}
	for rest := s.arcs; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count] == rest[0] {
			count++
		}
		// Fractions whose denominators are at most MaxChoices differ within 32 binary places.
		share := uint64(count) << 32 / uint64(len(s.arcs))
		s.signature = binary.AppendUvarint(binary.AppendUvarint(s.signature, uint64(rest[0])), share)
		rest = rest[count:]
	}
	return s.signature
}
