package automaton

import (
	"fmt"
	"slices"
)

// fillTables copies each block's probabilities from the routing params.
func (m *TransitionMatrix) fillTables() error {
	p, size := m.params, m.blocks.Size
	perVariant := len(m.origins) * size * size
	if count := p.variants * perVariant; count > 2*MaxParams {
		return fmt.Errorf("%d states on this graph make %d probabilities, and the limit is %d", p.states, count, 2*MaxParams)
	}
	m.table, m.blocks.Tables = make([]float64, p.variants*perVariant), make([][]float64, p.variants)
	normalisers := make([]normaliser, len(p.builder.inRoutes)*p.states)
	lost := make([]float64, p.states)
	lacks := slices.ContainsFunc(m.origins, func(o blockOrigin) bool { return o.missing != "" })
	for variant := range p.variants {
		table := m.table[variant*perVariant:][:perVariant]
		m.blocks.Tables[variant] = table
		clear(normalisers)
		var moveChances []float64 // [in-out route][state], summed over next states
		if lacks {
			moveChances = make([]float64, p.builder.routes*p.states)
		}
		for block := range m.origins {
			origin := &m.origins[block]
			inRoute := int(origin.inRoute)
			route, of := &p.builder.inRoutes[inRoute], normalisers[inRoute*p.states:][:p.states]
			if of[0].sum == 0 {
				if err := p.prepare(variant, inRoute, of, moveChances); err != nil {
					return err
				}
			}
			switch origin.out {
			case laterEndBlock:
			case endBlock:
				m.fillEnds(variant, int32(block), of, moveChances, lost)
			default:
				weights := p.values[p.moveAt(variant, route.First+int(origin.out), 0):]
				for state, n := range of {
					probs := table[(block*size+state)*size:][:p.states]
					for next, weight := range weights[state*p.states:][:p.states] {
						probs[next] = n.of(weight)
					}
				}
			}
		}
	}
	return nil
}

// prepare finds an in-route's normalisers and, unless chances is nil, the chance of each
// of its moves.
func (p *RoutingParams) prepare(variant, inRoute int, normalisers []normaliser, chances []float64) (err error) {
	route := &p.builder.inRoutes[inRoute]
	for state := range normalisers {
		if normalisers[state], err = p.normaliser(Distribution{variant, inRoute, state}); err != nil {
			return err
		}
		for r := route.First; chances != nil && r < route.First+len(route.Out); r++ {
			for _, weight := range p.values[p.moveAt(variant, r, state):][:p.states] {
				chances[r*p.states+state] += normalisers[state].of(weight)
			}
		}
	}
	return nil
}

// fillEnds fills in the blocks that end an attempt. It uses lost, of one number a state, as scratch.
func (m *TransitionMatrix) fillEnds(variant int, block int32, normalisers []normaliser, moveChances, lost []float64) {
	p, table, origin := m.params, m.blocks.Tables[variant], &m.origins[block]
	route := &p.builder.inRoutes[origin.inRoute]
	for state, n := range normalisers {
		weights := p.values[p.specialAt(variant, int(origin.inRoute), state):]
		for i, action := range p.builder.actions {
			table[m.endAt(block, state, action)] = n.of(weights[i])
		}
	}
	// Add up the missing moves: taking the others from 1 would lose a small chance.
	if origin.missing != "" {
		action := p.builder.missingMove()
		for state := range lost {
			lost[state] = table[m.endAt(block, state, action)]
		}
		for r := range origin.missingRoutes(route) {
			for state, chance := range moveChances[r*p.states:][:len(lost)] {
				lost[state] += chance
			}
		}
		for state, chance := range lost {
			table[m.endAt(block, state, action)] = chance
		}
	}
	for unused := p.states; unused < m.blocks.Size; unused++ {
		table[m.endAt(block, unused, Fail)] = 1
	}
}
