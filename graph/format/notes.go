package format

import "slices"

// notes collects what a reader has to tell the user.
type notes struct {
	merged   int // pairs of reciprocal edges that became one
	averaged int // those of them whose weights differed
	remarks  []string
}

func (n *notes) remark(text string) {
	if !slices.Contains(n.remarks, text) {
		n.remarks = append(n.remarks, text)
	}
}

func (n *notes) add(other notes) {
	n.merged += other.merged
	n.averaged += other.averaged
	for _, text := range other.remarks {
		n.remark(text)
	}
}

func (n *notes) list() []string {
	list := slices.Clone(n.remarks)
	if n.merged > 0 {
		list = append(list, "merged "+count(n.merged, "reciprocal pair")+" of edges into one undirected edge each")
	}
	if n.averaged > 0 {
		list = append(list, "the two weights differed in "+count(n.averaged, "merged pair")+", so their mean is used")
	}
	return list
}
