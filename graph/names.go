package graph

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A nameTable numbers names in order of first appearance.
//
// Looking up ids is most of the work of reading a large graph. Small decimal numbers,
// the commonest ids, index an array; other names go to a hash table that holds no pointers.
type nameTable struct {
	names []string

	byValue []int32  // 1 + the number of the name that is this index in decimal, or 0
	slots   []uint64 // linear probing; hash<<32 | 1 + number, or 0
	hashed  int
	seed    maphash.Seed

	composed  map[string]int32 // the names whose accents are not composed, by their composed form
	respelled int              // calls of number that matched another spelling
}

// find returns the number of a name that is spelled with exactly these bytes.
func (t *nameTable) find(name string) (int32, bool) {
	if v := decimal(name); v < uint(len(t.byValue)) && t.byValue[v] != 0 {
		return t.byValue[v] - 1, true
	}
	return t.findHashed(name)
}

func (t *nameTable) findHashed(name string) (int32, bool) {
	if t.hashed == 0 {
		return 0, false
	}
	hash, mask := maphash.String(t.seed, name)>>32, uint64(len(t.slots)-1)
	for i := hash & mask; t.slots[i] != 0; i = (i + 1) & mask {
		if n := int32(t.slots[i]) - 1; t.slots[i]>>32 == hash && t.names[n] == name {
			return n, true
		}
	}
	return 0, false
}

// findEquivalent finds a name that differs only in how its accents are encoded.
func (t *nameTable) findEquivalent(name string) (int32, bool) {
	key := compose(name)
	if key != name {
		if n, ok := t.find(key); ok {
			return n, true
		}
	}
	n, ok := t.composed[key]
	return n, ok
}

func (t *nameTable) lookup(name string) (int32, bool) {
	if n, ok := t.find(name); ok {
		return n, true
	}
	return t.findEquivalent(name)
}

// lookAhead is how many names guess takes at once.
const lookAhead = 64

// guess sets each number to that of its name, or to -1 if that is not quickly found. In a
// large table nearly every step of a search misses the cache, so it takes each step for all
// the names together, which lets the misses overlap.
func (t *nameTable) guess(numbers []int32, names []string) {
	var values [lookAhead]uint
	for i, name := range names {
		values[i] = decimal(name)
	}
	for i := range names {
		if numbers[i] = -1; values[i] < uint(len(t.byValue)) {
			numbers[i] = t.byValue[values[i]] - 1
		}
	}
	if t.hashed > 0 && slices.Min(numbers) < 0 {
		t.guessHashed(numbers, names, &values)
	}
}

func (t *nameTable) guessHashed(numbers []int32, names []string, values *[lookAhead]uint) {
	var keys, slots [lookAhead]uint64
	for i, name := range names {
		if numbers[i] < 0 {
			keys[i] = maphash.String(t.seed, name) >> 32
		}
	}
	mask := uint64(len(t.slots) - 1)
	for i := range names {
		slots[i] = t.slots[keys[i]&mask]
	}
	for i := range names {
		for at := keys[i]; numbers[i] < 0 && slots[i] != 0 && slots[i]>>32 != keys[i]; {
			at++
			slots[i] = t.slots[at&mask]
		}
	}
	var candidates [lookAhead]string
	for i := range names {
		candidates[i] = t.names[max(int32(slots[i])-1, 0)]
	}
	for i, name := range names {
		if numbers[i] < 0 && slots[i]>>32 == keys[i] && candidates[i] == name {
			numbers[i] = int32(slots[i]) - 1
			t.indexByValue(values[i], numbers[i])
		}
	}
}

// number returns a name's number, and adds a copy of the name if it is new.
func (t *nameTable) number(name string, store *textStore) int32 {
	v := decimal(name)
	if v < uint(len(t.byValue)) && t.byValue[v] != 0 {
		return t.byValue[v] - 1
	}
	if n, ok := t.findHashed(name); ok {
		t.indexByValue(v, n) // the array may not have reached this far when the name came
		return n
	}
	if n, ok := t.findEquivalent(name); ok {
		t.respelled++
		return n
	}
	return t.add(store.keep(name))
}

func (t *nameTable) add(name string) int32 {
	n := int32(len(t.names))
	t.names = append(reserve(t.names), name)
	if t.indexByValue(decimal(name), n) {
		return n
	}
	if t.hashed++; 2*t.hashed > len(t.slots) {
		t.growSlots()
	}
	t.place(maphash.String(t.seed, name)>>32<<32 | uint64(n+1))
	if key := compose(name); key != name {
		if t.composed == nil {
			t.composed = map[string]int32{}
		}
		t.composed[key] = n
	}
	return n
}

// indexByValue stores n at v, unless that would make the array too sparse.
func (t *nameTable) indexByValue(v uint, n int32) bool {
	if v >= uint(len(t.byValue)) {
		if v/16 > uint(len(t.names))+1024 {
			return false
		}
		t.byValue = append(t.byValue, make([]int32, max(v+1, 256, 2*uint(len(t.byValue)))-uint(len(t.byValue)))...)
	}
	t.byValue[v] = n + 1
	return true
}

func (t *nameTable) growSlots() {
	old := t.slots
	if old == nil {
		t.seed = maphash.MakeSeed()
	}
	t.slots = make([]uint64, max(16, 2*len(old)))
	for _, slot := range old {
		if slot != 0 {
			t.place(slot)
		}
	}
}

func (t *nameTable) place(slot uint64) {
	mask := uint64(len(t.slots) - 1)
	i := slot >> 32 & mask
	for t.slots[i] != 0 {
		i = (i + 1) & mask
	}
	t.slots[i] = slot
}

const notDecimal = ^uint(0)

// decimal returns the value of up to nine digits that have no leading zero.
func decimal(name string) (v uint) {
	if len(name) == 0 || len(name) > 9 || name[0] == '0' && len(name) > 1 {
		return notDecimal
	}
	for i := range len(name) {
		digit := name[i] - '0'
		if digit > 9 {
			return notDecimal
		}
		v = 10*v + uint(digit)
	}
	return v
}

// compose joins letters with their accents. Unicode's form NFC also swaps single characters
// for look-alikes, such as the ohm sign for omega, but those name different things.
func compose(name string) string {
	for i := range len(name) {
		if name[i] < utf8.RuneSelf {
			continue
		}
		if joined := norm.NFC.String(name); joined != name && utf8.RuneCountInString(joined) != utf8.RuneCountInString(name) {
			return joined
		}
		break
	}
	return name
}

// A textStore copies strings into shared chunks. That saves an allocation for each, and
// keeps a graph from holding on to the text of the file that it came from.
type textStore struct{ chunk strings.Builder }

func (s *textStore) keep(text string) string {
	if text == "" {
		return ""
	}
	if size := s.chunk.Cap(); size-s.chunk.Len() < len(text) {
		s.chunk.Reset()
		s.chunk.Grow(max(len(text), min(2*size, 64<<10), 1<<10))
	}
	s.chunk.WriteString(text)
	return s.chunk.String()[s.chunk.Len()-len(text):]
}
