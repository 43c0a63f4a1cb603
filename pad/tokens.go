package pad

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"github.com/gfsa-go/gfsa/graph"
)

// Vocabulary is the number of token ids. An id is a hash, so it is the same in every file.
const Vocabulary = 1 << 16

// Tokenize splits an identifier into words, at underscores, digits and changes of case, and
// returns the id of each: the CRC-32 of the word in lower case, modulo [Vocabulary].
// An identifier with no letter or digit is one word.
func Tokenize(identifier string) []int32 {
	var ids []int32
	add := func(word []rune) {
		if len(word) > 0 {
			ids = append(ids, int32(crc32.ChecksumIEEE([]byte(strings.ToLower(string(word))))%Vocabulary))
		}
	}
	for part := range strings.FieldsFuncSeq(identifier, unicode.IsPunct) {
		runes, start := []rune(part), 0
		for i := 1; i < len(runes); i++ {
			if beginsWord(runes, i) {
				add(runes[start:i])
				start = i
			}
		}
		add(runes[start:])
	}
	if ids == nil {
		add([]rune(identifier))
	}
	return ids
}

// beginsWord holds at the H, the S and the 2 of parseHTTPServer2.
func beginsWord(runes []rune, i int) bool {
	previous, current := runes[i-1], runes[i]
	lowerFollows := i+1 < len(runes) && unicode.IsLower(runes[i+1])
	return unicode.IsDigit(previous) != unicode.IsDigit(current) ||
		unicode.IsUpper(current) && (!unicode.IsUpper(previous) || lowerFollows)
}

func (m *Misuse) countTokens(g *graph.Graph) {
	for node := range graph.NodeID(g.NumNodes()) {
		ids := Tokenize(g.Label(node))
		slices.Sort(ids)
		for i, id := range ids {
			if i > 0 && id == ids[i-1] {
				m.Tokens.Values[m.Tokens.Len()-1]++
			} else {
				appendEntry(&m.Tokens, 1, id, node)
			}
		}
	}
}
