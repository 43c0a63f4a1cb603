// Package options learns automata that serve an agent in a maze as extra actions.
//
// The agent pays 1 for an action. It can move one cell left, right, up or down, or call an
// option: an automaton that walks from the agent's cell, and takes the agent to wherever it
// finishes. A move into a wall, or an option that fails, leaves the agent in place. The options
// do not know the goal. The agent does, and its value is the fixed point of
//
//	V(s) = log mean_a exp(−1 + E[V(s′)]),  V(goal) = 0.
//
// [Train] maximises the mean value over starts and random goals, with nothing but the public
// calls of package layer. [Evaluate] compares the result with having no options, and with
// untrained ones.
package options
