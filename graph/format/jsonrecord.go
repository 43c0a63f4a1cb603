package format

// A jsonRecords reads the objects in a list of nodes or edges. They nearly always have the
// same keys in the same order, so it remembers what those of the last object meant.
type jsonRecords struct {
	*jsonStream
	vocabulary *vocabulary
	what       string
	shape      [16]jsonMember

	record
	offset  int
	numbers [roles]bool // which values were written without quotes
}

type jsonMember struct {
	raw, key string // as it is written, and as it reads
	match    match
	nested   bool // a dotted name leads into it
}

func (r *jsonRecords) member(raw, key string) jsonMember {
	return jsonMember{raw, key, r.vocabulary.find(key), r.vocabulary.reachesInto(key)}
}

// read reads the next object.
func (r *jsonRecords) read() {
	r.open('{', r.what)
	r.record, r.offset, r.numbers = record{}, r.start, [roles]bool{}
	for i := 0; r.more(); i++ {
		m := &r.shape[i%len(r.shape)]
		if raw := r.raw(); raw != m.raw {
			*m = r.member(raw, jsonText(raw))
		}
		r.readValue(m)
	}
}

func (r *jsonRecords) readValue(m *jsonMember) {
	if m.nested && r.peek() == '{' {
		for r.open('{', ""); r.more(); {
			inner := r.member("", m.key+"."+r.key())
			r.readValue(&inner)
		}
		return
	}
	raw := r.raw()
	if m.match == 0 || raw == "" || raw == "null" {
		return
	}
	before := r.ranks
	if r.vocabulary.set(&r.record, m.match, jsonText(raw)); raw[0] == '"' {
		return
	}
	for role := range roles {
		if r.ranks[role] != before[role] {
			r.numbers[role] = true
		}
	}
}
