package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/export"
	"github.com/gfsa-go/gfsa/sampling"
)

func (a *app) sampleCommand() *cobra.Command {
	var (
		flags  queryFlags
		method = sampler{app: a}
	)
	cmd := &cobra.Command{
		Use:   "sample GRAPH",
		Short: "Estimate where a walker stops by rollouts, or write its walks",
		Long: `Estimate the probabilities that solve computes, by simulating walkers.

The table and .npz files hold standard errors, and text does with --standard-errors.
With --walks, the estimate is written only if -o is given too.`,
		Example: `  gfsa sample testdata/films.tsv --path 'acted_in/^acted_in' --from Ada --rollouts 10000
  gfsa sample testdata/citations.csv --undirected --path 'edge{8}' --rollouts 10 --walks walks.txt`,
		Args: oneArgument("GRAPH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := method.configure(cmd, &flags); err != nil {
				return err
			}
			q, err := a.openQuery(cmd, args[0], &flags, &method)
			if err != nil {
				return err
			}
			if err := method.createWalks(q.input); err != nil {
				return err
			}
			a.stats.Actions = new(int64)
			return q.run(cmd.Context())
		},
	}
	cmd.Flags().IntVar(&method.Rollouts, "rollouts", sampling.DefaultRollouts, "simulate `R` walkers from each start")
	cmd.Flags().IntVar(&method.Steps, "steps", 0, "allow each rollout `K` actions, special ones included (default no limit)")
	cmd.Flags().Uint64Var(&method.Seed, "seed", 0, "draw random numbers from the seed `S`")
	cmd.Flags().StringVar(&method.walksPath, "walks", "", "write the walks to `FILE`: one a line, or an .npy array padded with -1")
	cmd.Flags().BoolVar(&flags.stdErrs, "standard-errors", false, "add a standard_error column to text")
	flags.register(cmd)
	return cmd
}

// A sampler is the method of sample.
type sampler struct {
	sampling.Options
	app       *app
	walksPath string
	walks     io.Writer // nil without --walks
	format    export.Format
	restarts  bool // a path's walker starts again at a dead end, and the user did not ask for that
}

const samplerEngine = "rollouts"

// maxRollouts from one start bring every standard error below 2e-5. For more digits, use solve.
const maxRollouts = 1_000_000_000

func (s *sampler) configure(cmd *cobra.Command, flags *queryFlags) error {
	s.format = export.Words
	if named, err := export.FormatOf(s.walksPath); err == nil {
		s.format = named
	}
	switch {
	case s.Rollouts < 1 || s.Rollouts > maxRollouts:
		return usagef("--rollouts must be from 1 to %d", maxRollouts)
	case s.Steps < 1 && cmd.Flags().Changed("steps"):
		return usagef("--steps must be at least 1, since finishing is an action too")
	case s.format == export.JSONL || s.format == export.NPZ || hasExtension(s.walksPath, ".gz"):
		return usagef("--walks writes plain text, .csv, .tsv or .npy, not %s", s.walksPath)
	case s.walksPath == stdio && flags.output == stdio:
		return usagef("--walks and -o cannot both be stdout")
	}
	s.restarts = cmd.Flags().Changed("path") && !cmd.Flags().Changed("backtrack-fails")
	flags.walksOnly = s.walksPath != "" && flags.output == ""
	return nil
}

func (s *sampler) createWalks(input *graphInput) (err error) {
	if s.walksPath == "" {
		return nil
	}
	if input.dataSet {
		return usagef("--walks needs a single graph, and %s is a data set", input.name)
	}
	s.walks, err = s.app.create(s.walksPath)
	return err
}

func (s *sampler) options(j *job) sampling.Options {
	opts := s.Options
	opts.Starts, opts.Shard, opts.Output = j.starts, j.shard, j.output
	opts.Top, opts.MinProb, opts.Threads = j.top, j.minProb, j.threads
	return opts
}

func (s *sampler) estimates() bool { return true }

func (s *sampler) collect(ctx context.Context, j *job) (err error) {
	j.engine = samplerEngine
	j.rows, j.actions, err = sampling.Estimate(ctx, j.chain, s.options(j))
	return err
}

func (s *sampler) stream(ctx context.Context, j *job, emit func([]automaton.Row) error) (err error) {
	j.engine = samplerEngine
	if s.walks == nil {
		j.actions, err = sampling.Stream(ctx, j.chain, s.options(j), emit)
		return err
	}
	if isTerminal(s.walks) {
		s.app.endProgress()
	}
	writing, began := &s.app.stats.Write, time.Now()
	writer, err := export.NewWalkWriter(s.walks, j.part, export.Options{Format: s.format, Threads: j.threads, TempDir: tempDirFor(s.walksPath)})
	if err != nil {
		return err
	}
	defer writer.Abort()
	writing.since(began)
	var shown int64 // the actions in the walks: one for each node
	j.actions, err = sampling.Walks(ctx, j.chain, s.options(j), func(walks []sampling.Walk, rows []automaton.Row) error {
		if err := emit(rows); err != nil {
			return err
		}
		for _, walk := range walks {
			shown += int64(len(walk.Nodes))
		}
		defer writing.since(time.Now())
		return writer.Write(walks)
	})
	if err != nil {
		return err
	}
	if s.restarts && j.actions > shown {
		s.app.note("walkers that met a dead end started again, which biases the walks: for plain random walks, which stop there, add --backtrack-fails 1")
	}
	defer writing.since(time.Now())
	return writer.Close()
}
