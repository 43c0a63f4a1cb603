// Package sampling estimates where an automaton's walkers stop by simulating them.
package sampling
