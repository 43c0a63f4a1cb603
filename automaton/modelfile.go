package automaton

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/gfsa-go/gfsa/graph"
	"github.com/gfsa-go/gfsa/internal/atomicfile"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

// modelVersion is the format that Write writes. Every earlier one must stay readable.
const modelVersion = 1

// modelMeta is the JSON in a model file's "meta" array.
type modelMeta struct {
	Version        int            `json:"version"`
	Actions        []string       `json:"actions"`
	Variants       string         `json:"variants"`
	BacktrackFails float64        `json:"backtrack_fails"`
	StartStates    []int          `json:"start_states"`
	Relation       string         `json:"relation,omitzero"`
	Threshold      float64        `json:"threshold,omitzero"`
	Sources        []string       `json:"sources,omitzero"`
	NoLoops        bool           `json:"no_loops,omitzero"`
	Other          map[string]any `json:",embed"`
}

var modelArrays = []string{"move", "special", "schema", "meta"}

// LoadModel reads and validates a model's .npz file.
func LoadModel(path string) (*Model, error) { return npy.Load(path, ReadModel) }

// ReadModel is [LoadModel] for a file of the given size that is already open or in memory.
func ReadModel(r io.ReaderAt, size int64) (*Model, error) {
	archive, err := npy.OpenArchive(r, size)
	if err != nil {
		return nil, err
	}
	meta := modelMeta{Version: modelVersion, BacktrackFails: DefaultBacktrackFails}
	if archive.Has("meta") {
		if err := archive.GetJSON("meta", &meta); err != nil {
			return nil, err
		}
	}
	if meta.Version < 1 || meta.Version > modelVersion {
		return nil, fmt.Errorf("the model has format version %d, and this gfsa reads up to %d: upgrade gfsa", meta.Version, modelVersion)
	}
	m := &Model{
		Setup:    Setup{StartStates: meta.StartStates, BacktrackFails: meta.BacktrackFails},
		Relation: meta.Relation, Threshold: meta.Threshold, Sources: meta.Sources, NoLoops: meta.NoLoops, Meta: meta.Other,
	}
	if m.Params, err = readParams(archive, meta.Actions); err != nil {
		return nil, err
	}
	kind := slices.Index(variantNames[:], cmp.Or(meta.Variants, variantNames[min(m.Params.variants-1, int(Given))]))
	if kind < 0 {
		return nil, fmt.Errorf("meta: the variants are %q, not one of %q", meta.Variants, variantNames)
	}
	m.Variants = VariantKind(kind)
	for _, name := range archive.Names() {
		if slices.Contains(modelArrays, name) {
			continue
		}
		array, err := npy.Get[float64](archive, name)
		if _, notNumbers := errors.AsType[npy.DtypeError](err); notNumbers {
			continue // a user's own note
		} else if err != nil {
			return nil, err
		}
		if m.Arrays == nil {
			m.Arrays = map[string]tensor.Dense[float64]{}
		}
		m.Arrays[name] = array
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return m, nil
}

func readParams(archive *npy.Archive, actionList []string) (*RoutingParams, error) {
	var types []graph.NodeType
	if err := archive.GetJSON("schema", &types); err != nil {
		return nil, err
	}
	schema, err := graph.NewSchema(types...)
	if err != nil {
		return nil, err
	}
	move, moveErr := npy.Get[float64](archive, "move")
	special, specialErr := npy.Get[float64](archive, "special")
	if err := cmp.Or(moveErr, specialErr); err != nil {
		return nil, err
	}
	if move.Rank() != 4 || special.Rank() != 4 {
		return nil, fmt.Errorf(`"move" and "special" need 4 axes each, not the shapes %v and %v`, move.Shape, special.Shape)
	}
	actions, err := parseActions(actionList, special.Shape[3])
	if err != nil {
		return nil, err
	}
	b, err := NewBuilder(schema, actions...)
	if err != nil {
		return nil, err
	}
	variants, states := move.Shape[0], move.Shape[2]
	if want := []int{variants, b.routes, states, states}; !slices.Equal(move.Shape, want) {
		return nil, fmt.Errorf(`"move" has the shape %v, but the schema needs %v: variants, routes, states, states`, move.Shape, want)
	}
	if want := []int{variants, len(b.inRoutes), states, len(b.actions)}; !slices.Equal(special.Shape, want) {
		return nil, fmt.Errorf(`"special" has the shape %v, but the schema and "move" need %v: variants, in-routes, states, actions`,
			special.Shape, want)
	}
	p, err := b.NewRoutingParams(variants, states)
	if err != nil {
		return nil, err
	}
	copy(p.Move().Data, move.Data)
	copy(p.Special().Data, special.Data)
	return p, nil
}

// parseActions reads the names of the special actions, which a file may omit if their count settles them.
func parseActions(names []string, count int) ([]Action, error) {
	switch {
	case len(names) > 0:
	case count == 1:
		return []Action{Finish}, nil
	case count == 2:
		return nil, errors.New(`there are two special actions: name them under "actions" in "meta"`)
	}
	var actions []Action
	for _, name := range names {
		action := slices.Index(actionNames[:], name)
		if action < 0 {
			return nil, fmt.Errorf("meta: the action %q is not one of %q", name, actionNames)
		}
		actions = append(actions, Action(action))
	}
	return actions, nil
}

// Save writes the model to an .npz file, which appears whole or not at all.
func (m *Model) Save(path string) error {
	return atomicfile.Write(path, func(file *os.File) error { return m.Write(file) })
}

// Write writes the model as an .npz archive. The same model gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return err
	}
	meta := modelMeta{
		Version: modelVersion, Variants: m.Variants.String(), BacktrackFails: m.BacktrackFails, StartStates: m.StartStates,
		Relation: m.Relation, Threshold: m.Threshold, Sources: m.Sources, NoLoops: m.NoLoops, Other: m.Meta,
	}
	if len(meta.StartStates) == 0 {
		meta.StartStates = []int{0}
	}
	for _, action := range m.Params.builder.actions {
		meta.Actions = append(meta.Actions, action.String())
	}
	archive := npy.NewArchiveWriter(w)
	archive.Deflate = true
	err := cmp.Or(
		npy.Put(archive, "move", m.Params.Move()), npy.Put(archive, "special", m.Params.Special()),
		archive.PutJSON("schema", m.Params.builder.schema.Types()), archive.PutJSON("meta", meta))
	for _, name := range slices.Sorted(maps.Keys(m.Arrays)) {
		if slices.Contains(modelArrays, name) {
			return fmt.Errorf("the name %q is taken by one of the model's own arrays", name)
		}
		err = cmp.Or(err, npy.Put(archive, name, m.Arrays[name]))
	}
	return cmp.Or(err, archive.Close())
}
