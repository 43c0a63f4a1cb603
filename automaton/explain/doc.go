// Package explain reads an automaton back in terms that people can follow.
//
// A [Rule] is one choice of a policy: in this state, at this kind of node, reached by this
// kind of edge, do that. A learned policy has thousands, of which a few dozen matter. [Usage]
// finds those by counting, exactly, how often walks on real graphs use each. Without a
// graph, [Policy] lists the choices that the policy is surest of.
//
// [Likeliest] gives the single most probable walk from one node to another, and [From] those
// from one node to all others, in one search.
package explain
