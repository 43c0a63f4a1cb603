package format

import "fmt"

// A jsonRecords reads the objects in a list of nodes or edges. They nearly always have the
// same keys in the same order, so it first compares the text with that of the last object.
type jsonRecords struct {
	*jsonScanner
	vocabulary *vocabulary
	what       string
	shape      []jsonMember

	record
	offset  int
	numbers [roles]bool // which values were written without quotes
	present match
}

type jsonMember struct {
	lead   string // the text between the previous value, or the start, and this one
	key    string
	match  match
	nested bool // a dotted name leads into it
}

const maxShape = 64 // members worth remembering

func (r *jsonRecords) member(lead, key string) jsonMember {
	return jsonMember{lead, key, r.vocabulary.find(key), r.vocabulary.reachesInto(key)}
}

// read reads the next object.
func (r *jsonRecords) read() {
	r.peek()
	r.record, r.offset, r.numbers, r.present = record{}, r.pos, [roles]bool{}, 0
	for i := 0; ; i++ {
		if i < len(r.shape) && r.accept(r.shape[i].lead) {
			r.readValue(&r.shape[i])
			continue
		}
		start := r.pos
		if i == 0 && !r.open('{', r.what) || i > 0 && !r.next('}') {
			return
		}
		key := r.key()
		if r.peek(); r.err != nil {
			return
		}
		m := r.member(r.text[start:r.pos], key)
		if i < len(r.shape) {
			r.shape[i] = m
		} else if i < maxShape {
			r.shape = append(r.shape, m)
		}
		r.readValue(&m)
	}
}

func (r *jsonRecords) readValue(m *jsonMember) {
	if r.present&m.match&exactMatches != 0 {
		r.failAt(r.pos, errRepeatedKey(m.key))
	}
	r.present |= m.match
	switch first := r.peek(); {
	case m.nested && first == '{':
		for more := r.open('{', ""); more; more = r.next('}') {
			inner := r.member("", m.key+"."+r.key())
			r.readValue(&inner)
		}
	case m.match == 0:
		r.skip(0)
	case first == '"':
		r.vocabulary.set(&r.record, m.match, r.quoted())
	default:
		r.setBare(m.match, r.bare())
	}
}

func (r *jsonRecords) setBare(m match, value string) {
	if value == "null" {
		return
	}
	before := r.ranks
	r.vocabulary.set(&r.record, m, value)
	for role := range roles {
		if r.ranks[role] == before[role] {
			continue
		}
		// pandas writes NaN for a missing value, but a weight must not pass for 1.
		if r.numbers[role] = true; value == "NaN" && role != roleWeight {
			r.values[role], r.ranks[role] = "", 0
		}
	}
}

func errRepeatedKey(key string) error {
	return fmt.Errorf("the key %q appears twice in one object: keep one", key)
}
