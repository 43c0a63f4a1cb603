package path

// A term is a node of an expression's syntax tree.
type term struct {
	kind     termKind
	step     step    // of a single
	parts    []*term // of a sequence or a choice; a repeat has one
	min, max int     // of a repeat
}

// unwrapped returns the only part of a sequence or a choice, or else t itself.
func (t *term) unwrapped() *term {
	if len(t.parts) == 1 {
		return t.parts[0]
	}
	return t
}

type termKind uint8

const (
	single termKind = iota
	sequence
	choice
	repeat
)

// unbounded is the max of a repeat that has no upper limit.
const unbounded = -1

// A step is one move or one test. It picks out the types that it names or, if it is
// negated, all the others. So "." is a negated move with no names.
type step struct {
	test     bool
	negated  bool
	backward bool // for a move
	same     bool // a test lists the start's label beside its names
	names    []string
}

// A mention is a place where an expression names a type.
type mention struct {
	name   string
	offset int
	test   bool // it is a node type
}

func (m mention) kind(ofEdge, ofNode string) string {
	if m.test {
		return ofNode
	}
	return ofEdge
}
