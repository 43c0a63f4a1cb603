package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/internal/npy"
	"github.com/gfsa-go/gfsa/sparse/tensor"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gfsa": func() { os.Exit(Main()) }})
}

// examples is the folder of small inputs that the help and the manual use.
const examples = "../../testdata"

// noRaceDelay stops a program built with -race from sleeping for a second as it exits.
const noRaceDelay = "atexit_sleep_ms=0"

// shell runs a command line in a folder. TestMain has put gfsa on the PATH.
func shell(t *testing.T, dir, line string) *exec.Cmd {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE="+noRaceDelay)
	return cmd
}

// TestScripts runs testdata/script. In a script, $EXAMPLES is the folder of small inputs.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			folder, err := filepath.Abs(examples)
			env.Setenv("EXAMPLES", folder)
			env.Setenv("GORACE", noRaceDelay)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    exits,
			"array":    array,
			"savenpy":  saveNPY,
			"samerows": sameRows,
			"cut":      cut,
			"trained":  trained,
			"nohidden": noHidden,
		},
	})
}

// exits CODE COMMAND... runs a command that must fail with that code, and print no results.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
	if !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", exit, args[0])
	}
	if out := ts.ReadFile("stdout"); out != "" {
		ts.Fatalf("a failed command printed %q", out)
	}
}

// array FILE [MEMBER] prints an array's shape, and then its values to four digits.
func array(ts *testscript.TestScript, _ bool, args []string) {
	file := strings.NewReader(ts.ReadFile(args[0]))
	var values tensor.Dense[float64]
	var err error
	if len(args) == 1 {
		values, err = npy.Read[float64](file)
	} else {
		var archive *npy.Archive
		archive, err = npy.OpenArchive(file, file.Size())
		ts.Check(err)
		values, err = npy.Get[float64](archive, args[1])
	}
	ts.Check(err)
	var shape, data []string
	for _, size := range values.Shape {
		shape = append(shape, strconv.Itoa(size))
	}
	for _, value := range values.Data {
		data = append(data, strconv.FormatFloat(value, 'g', 4, 64))
	}
	_, err = ts.Stdout().Write([]byte(strings.Join(shape, "x") + ": " + strings.Join(data, " ") + "\n"))
	ts.Check(err)
}

// savenpy FILE SHAPE VALUE... writes an array, such as 2x3, repeating the values to fill it.
func saveNPY(ts *testscript.TestScript, _ bool, args []string) {
	var shape []int
	for size := range strings.SplitSeq(args[1], "x") {
		n, err := strconv.Atoi(size)
		ts.Check(err)
		shape = append(shape, n)
	}
	values, err := tensor.New[float64](shape...)
	ts.Check(err)
	for i := range values.Data {
		values.Data[i], err = strconv.ParseFloat(args[2+i%len(args[2:])], 64)
		ts.Check(err)
	}
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Check(errors.Join(npy.Write(file, values), file.Close()))
}

// samerows WHOLE PART... checks that the parts hold the whole table's rows, in any order.
func sameRows(ts *testscript.TestScript, _ bool, args []string) {
	rows := func(names ...string) (all []string) {
		for _, name := range names {
			all = append(all, slices.Collect(strings.Lines(ts.ReadFile(name)))[1:]...)
		}
		slices.Sort(all)
		return all
	}
	if whole, parts := rows(args[0]), rows(args[1:]...); len(whole) == 0 || !slices.Equal(whole, parts) {
		ts.Fatalf("the whole's %d rows are not the parts' %d", len(whole), len(parts))
	}
}

// cut FILE drops the last third of a file.
func cut(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))*2/3)))
}

// trained MODEL THRESHOLD SOURCE... gives a model what training would, and a second start state.
func trained(ts *testscript.TestScript, _ bool, args []string) {
	model, err := automaton.LoadModel(ts.MkAbs(args[0]))
	ts.Check(err)
	model.Threshold, err = strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	model.Relation, model.Sources, model.StartStates = "Example", args[2:], []int{0, 1}
	ts.Check(model.Save(ts.MkAbs(args[0])))
}

// nohidden checks that no temporary file is left in the current folder.
func noHidden(ts *testscript.TestScript, _ bool, _ []string) {
	entries, err := os.ReadDir(ts.MkAbs("."))
	ts.Check(err)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") && !entry.IsDir() {
			ts.Fatalf("%s is left behind", entry.Name())
		}
	}
}
