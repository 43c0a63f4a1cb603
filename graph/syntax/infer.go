package syntax

// An Inference finds the tightest [Spec] that fits a corpus of trees, without keeping
// them. The zero value has seen none.
type Inference struct {
	types []*typeUsage
	index map[string]*typeUsage
}

type typeUsage struct {
	name      string
	nodes     int
	hasParent bool
	fields    []*fieldUsage
	index     map[string]*fieldUsage
}

type fieldUsage struct {
	name     string
	nodes    int // that have a child in it
	latest   int // the number of the last such node
	repeated bool
}

// Add takes one more tree into account.
func (inf *Inference) Add(tree *Node) {
	for n := range tree.Preorder() {
		t := inf.usage(n.Type)
		t.nodes++
		t.hasParent = t.hasParent || n != tree
		for _, child := range n.Children {
			if f := t.usage(child.Field); f.latest == t.nodes {
				f.repeated = true
			} else {
				f.latest = t.nodes
				f.nodes++
			}
		}
	}
}

// Spec returns the spec of the trees so far, with types and fields in order of first appearance.
func (inf *Inference) Spec() Spec {
	spec := make(Spec, len(inf.types))
	for i, t := range inf.types {
		spec[i] = Type{Name: t.name, Root: !t.hasParent}
		for _, f := range t.fields {
			kind := Optional
			switch always := f.nodes == t.nodes; {
			case always && f.repeated:
				kind = NonEmpty
			case always:
				kind = One
			case f.repeated:
				kind = Sequence
			}
			spec[i].Fields = append(spec[i].Fields, Field{Name: f.name, Kind: kind})
		}
	}
	return spec
}

func (inf *Inference) usage(name string) *typeUsage {
	if inf.index == nil {
		inf.index = map[string]*typeUsage{}
	}
	if inf.index[name] == nil {
		inf.index[name] = &typeUsage{name: name, index: map[string]*fieldUsage{}}
		inf.types = append(inf.types, inf.index[name])
	}
	return inf.index[name]
}

func (t *typeUsage) usage(name string) *fieldUsage {
	if t.index[name] == nil {
		t.index[name] = &fieldUsage{name: name}
		t.fields = append(t.fields, t.index[name])
	}
	return t.index[name]
}
