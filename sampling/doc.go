// Package sampling estimates where an automaton's walkers stop by simulating them.
//
// [Estimate] and [Stream] approach the rows of [automaton.Chain.Solve], with standard errors.
// [Walks] adds the nodes that each walker visited, [Roll] shows one rollout action by action,
// and [Differentiate] estimates a gradient. The first call on a chain builds its tables, which
// later calls share.
//
// # Randomness
//
// Each rollout has its own stream, named by the seed, its start and its number. A row therefore
// does not depend on the threads, the shard, the other starts or the padding. Every transition
// of positive chance can be drawn, and no other.
//
// # Rollouts that do not end
//
// With Options.Steps, a rollout that has used its actions is unfinished. Without it, the
// estimate is of the exact answer, so slow rollouts are examined instead of being capped:
//
//   - A walker in a closed loop is unfinished.
//   - If nothing but failure can come of a start, its walkers fail at their next BACKTRACK.
//   - If nearly every attempt backtracks and none can go round a cycle, [Estimate], [Stream] and
//     [Walks] draw just the last attempt, from its exact distribution.
//   - After some millions of actions from one start, [Estimate] and [Stream] draw the ends of
//     the remaining walkers from their exact distribution, if elimination finds it cheaply.
//     There, a loop that is left with a chance below 1e-300 counts as closed, restarts included.
//
// None of these biases the estimate. Otherwise the walkers go on, for at least [Patience]
// actions each. They are given up only when their age has doubled without one of them ending,
// and then count as unfinished.
package sampling
