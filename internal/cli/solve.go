package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
)

func (a *app) solveCommand() *cobra.Command {
	var (
		flags  queryFlags
		method solver
		engine string
	)
	cmd := &cobra.Command{
		Use:   "solve GRAPH",
		Short: "Compute exactly where a walker stops, from each start node",
		Long: `Compute the probability that a walker from each start node finishes at each node.

GRAPH is a graph file, a data set (.jsonl), source code, or - for stdin. The walker follows
--path or --model. The shares of walkers that finish, fail or never end are always reported.`,
		Example: `  gfsa solve testdata/films.tsv --path 'acted_in/^acted_in' --from Ada
  gfsa solve testdata/citations.csv --path 'edge*' --top 3 -o edges.npz`,
		Args: oneArgument("GRAPH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := method.configure(cmd, engine); err != nil {
				return err
			}
			q, err := a.openQuery(cmd, args[0], &flags, &method)
			if err != nil {
				return err
			}
			return q.run(cmd.Context())
		},
	}
	cmd.Flags().IntVar(&method.Steps, "steps", 0, "allow each attempt `K` moves and then one special action (default no limit)")
	cmd.Flags().Float64Var(&method.Tolerance, "tol", automaton.DefaultTolerance, "where it has to iterate, bound each row's total error by `T`")
	cmd.Flags().StringVar(&engine, "engine", automaton.Auto.String(), "force an engine")
	cmd.Flags().Lookup("engine").Hidden = true
	flags.register(cmd)
	return cmd
}

// A solver is the method of solve.
type solver struct{ automaton.Options }

func (s *solver) configure(cmd *cobra.Command, engine string) error {
	if s.Steps < 0 {
		return usagef("--steps cannot be negative")
	}
	if s.Steps == 0 && cmd.Flags().Changed("steps") {
		s.Steps = automaton.NoMoves
	}
	if !(s.Tolerance > 0 && s.Tolerance < 1) {
		return usagef("--tol must be above 0 and below 1, not %v", s.Tolerance)
	}
	var names []string
	for s.Engine = automaton.Auto; s.Engine <= automaton.Stepping; s.Engine++ {
		if s.Engine.String() == engine {
			return nil
		}
		names = append(names, s.Engine.String())
	}
	return usagef("there is no engine %q: choose one of %v", engine, names)
}

func (s *solver) options(j *job) automaton.Options {
	opts := s.Options
	opts.Starts, opts.Shard, opts.Output = j.starts, j.shard, j.output
	opts.Top, opts.MinProb, opts.Threads = j.top, j.minProb, j.threads
	return opts
}

func (s *solver) estimates() bool { return false }

func (s *solver) stream(ctx context.Context, j *job, emit func([]automaton.Row) error) error {
	engine, err := j.chain.Stream(ctx, s.options(j), emit)
	j.engine = engine.String()
	return err
}

func (s *solver) collect(ctx context.Context, j *job) error {
	result, err := j.chain.Solve(ctx, s.options(j))
	if err == nil {
		j.rows, j.engine = result.Rows, result.Engine.String()
	}
	return err
}
