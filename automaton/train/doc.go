// Package train learns an automaton from example pairs of nodes.
package train
