// Package cli is the gfsa command: flags, files and terminals around the library.
//
// A command is a method of app that returns a *cobra.Command, with a line in
// [app.commands]. It reads through [app.openGraphs], [app.openWalker] and [app.loadModel],
// and writes through [app.create], whose files appear only if the command succeeds.
// It returns [usagef] for a mistake on the command line, and any other error for bad input.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The exit codes.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 128 + int(syscall.SIGINT) // as shells report it
)

// maxThreads keeps a slip of the finger from making scratch memory for millions of workers.
const maxThreads = 4096

// gracePeriod is how long an interrupted command has to stop by itself.
const gracePeriod = 250 * time.Millisecond

// An app is one run of the program.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	console
	files

	threads   int // 0 means every core
	statsPath string
	stats     stats
	summary   string // a note for when the outputs are in place
	parsed    bool   // the command line was understood
}

// commands lists the commands in the order of the help.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.solveCommand(),
		a.sampleCommand(),
		a.infoCommand(),
		a.initCommand(),
		a.trainCommand(),
		a.evalCommand(),
		a.explainCommand(),
		a.viewCommand(),
		a.graphCommand(),
		a.generateCommand(),
		a.batchCommand(),
		a.versionCommand(),
	}
}

// Main runs the command in os.Args, and returns its exit code.
func Main() int {
	tuneCollector()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, console: console{stderr: os.Stderr}}
	a.stats.began = time.Now()
	defer a.discardOutputs()

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, cancel := signal.NotifyContext(context.Background(), signals...)
	defer cancel()
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes an error, after which we can tidy up

	// The command has its own goroutine because a read from a pipe cannot be cancelled.
	done := make(chan int, 1)
	go func() { done <- a.run(ctx) }()
	select {
	case code := <-done:
		return code
	case <-ctx.Done():
	}
	select {
	case code := <-done:
		return code
	case <-time.After(gracePeriod):
		a.note("interrupted")
		return exitInterrupted
	}
}

func (a *app) run(ctx context.Context) int {
	cmd, err := a.rootCommand().ExecuteContextC(ctx)
	// Ctrl-C also ends whatever was writing to stdin, so what was read may be cut short.
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = a.finish()
	}
	a.endProgress()
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		a.note("interrupted")
		return exitInterrupted
	case isClosedPipe(err) && !a.hasUnfinishedFiles():
		return exitOK
	case !a.parsed || errors.As(err, new(usageError)):
		a.note("%s\nRun '%s --help' for usage.", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	a.note("%v", err)
	return exitFailure
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "gfsa",
		Short: "Run, train and inspect probabilistic automata that walk on graphs",
		Long: `gfsa works out where a walker stops when it follows a finite-state policy on a graph.
The policy is a path expression or a trained model, and the answer is a new set of weighted edges.`,
		Example: `  gfsa solve testdata/films.tsv --path 'acted_in/^acted_in' --top 3
  gfsa info testdata/films.tsv`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
	}
	root.PersistentFlags().IntVar(&a.threads, "threads", 0, "use `N` threads (default every core); results do not depend on it")
	root.PersistentFlags().StringVar(&a.statsPath, "stats", "", "write the time of each phase to `FILE`, as JSON")
	root.AddCommand(a.commands()...)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example, help.Args = "  gfsa help solve", func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example, completion.RunE = "  gfsa completion bash > gfsa.bash   # source this in ~/.bashrc", needSubcommand
	}
	return root
}

// prepare runs once the flags are parsed, before any command.
func (a *app) prepare(cmd *cobra.Command, _ []string) error {
	// Cobra checks these only later, when its errors could not be told from a command's.
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseRepeats(cmd, os.Args[1:])); err != nil {
		return err
	}
	if a.threads < 0 || a.threads > maxThreads {
		return usagef("--threads must be from 1 to %d, or 0 for every core", maxThreads)
	}
	a.parsed = true
	if 0 < a.threads && a.threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(a.threads)
	}
	if a.statsPath == "" {
		return nil
	}
	var err error
	a.stats.out, err = a.create(a.statsPath)
	return err
}

// refuseRepeats reports a flag that takes one value and was given two, of which pflag keeps the last.
func refuseRepeats(cmd *cobra.Command, args []string) (err error) {
	flags, given := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]string{}
	flags.AddFlagSet(cmd.Flags())
	flags.SetOutput(io.Discard)
	// Cobra has judged all else about these arguments.
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		_, isList := flag.Value.(pflag.SliceValue)
		if earlier, repeated := given[flag.Name]; repeated && !isList && earlier != value {
			reason := "it takes one value"
			if flag.Name == "relation" {
				reason = "one model learns one relation"
			}
			err = usagef("--%s is given as both %q and %q, but %s", flag.Name, earlier, value, reason)
		}
		given[flag.Name] = value
		return err
	})
	return err
}

// finish puts a successful command's files in place. The stats, which were the first to be
// created, come last, so that they can include the time that this takes.
func (a *app) finish() error {
	began := time.Now()
	if err := a.commitOutputs(a.stats.out); err != nil {
		return err
	}
	a.stats.Write.since(began)
	if a.summary != "" {
		a.note("%s", a.summary)
	}
	if err := a.stats.save(a.threads); err != nil {
		return err
	}
	return a.commitOutputs(nil)
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// oneArgument is the Args of a command that takes one, which its help calls name.
func oneArgument(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usagef("%s takes one %s, but got %d: %q", cmd.Name(), name, len(args), args)
		}
		return nil
	}
}

// needSubcommand is the RunE of a command that only groups others.
func needSubcommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return usagef("%s must be followed by one of: %s", cmd.Name(), strings.Join(names, ", "))
}

// completeWith offers fixed values for a flag in the shell.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
