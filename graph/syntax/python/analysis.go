package python

import (
	"cmp"
	"fmt"

	"github.com/gfsa-go/gfsa/graph/syntax"
	"github.com/gfsa-go/gfsa/graph/syntax/internal/flow"
)

// The relations of a Python graph.
const (
	NextControlFlow = "NextControlFlow" // from a step to each step that can run next
	LastRead        = "LastRead"        // from a variable's occurrence to each read that can be the latest
	LastWrite       = "LastWrite"       // likewise, to each write
	JumpsOutOf      = "JumpsOutOf"      // from break and continue to their loop; from return and its value to the function
)

// relations analyses every scope of a module.
func relations(file string, tree *syntax.Node) (map[string][]syntax.Link, error) {
	var previous, reads, writes, jumps []syntax.Link
	err := eachScope(file, tree, func(s *scope) (err error) {
		jumps = append(jumps, s.jumps...)
		previous, err = s.graph.Last(previous, s.steps, flow.Steps)
		for _, v := range s.variables {
			if err == nil {
				reads, err = s.graph.Last(reads, v.events, flow.Reads)
			}
			if err == nil {
				writes, err = s.graph.Last(writes, v.events, flow.Writes)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, link := range previous {
		previous[i] = syntax.Link{link[1], link[0]}
	}
	return map[string][]syntax.Link{NextControlFlow: previous, LastRead: reads, LastWrite: writes, JumpsOutOf: jumps}, nil
}

// eachScope traces a module and every function, lambda and class in it.
func eachScope(file string, tree *syntax.Node, visit func(*scope) error) error {
	queued := map[*syntax.Node]bool{}
	for queue := []*syntax.Node{tree}; len(queue) > 0; queue = queue[1:] {
		s := trace(queue[0])
		if s.problem == nil {
			if err := visit(s); err != nil {
				s.refuse(s.owner, err.Error())
			}
		}
		if s.problem != nil {
			s.problem.File = file
			return s.problem
		}
		for _, inner := range s.inner {
			if !queued[inner] { // a finally block is traced more than once
				queued[inner] = true
				queue = append(queue, inner)
			}
		}
	}
	return nil
}

// The ways to leave a block early.
const (
	byBreak = iota
	byContinue
	byReturn
	byRaise
	exitKinds
)

// A scope is the flow of control through the body of one module, class, function or lambda,
// with the steps and the accesses to variables along it.
type scope struct {
	owner     *syntax.Node
	graph     flow.Graph
	steps     []flow.Event
	variables []*variable
	jumps     []syntax.Link
	inner     []*syntax.Node // the owners of the scopes directly inside
	problem   *syntax.Error

	// The state of the trace.
	at       flow.Block
	exits    [exitKinds]flow.Block // Nowhere if control leaves the scope
	loop     *syntax.Node
	named    map[string]*variable
	walruses int // traced so far
	copies   int // of the code being traced, made by the finally blocks around it
}

type variable struct {
	name     string
	owner    *syntax.Node // of its scope, or its comprehension
	events   []flow.Event
	declared bool // by an annotation alone
	outer    bool // by global or nonlocal
}

func trace(owner *syntax.Node) *scope {
	s := &scope{owner: owner, named: map[string]*variable{}, copies: 1}
	if args := owner.Child("args"); args != nil {
		s.step(args)
		for _, parameter := range args.Children {
			s.access(parameter, flow.Asks|flow.Writes)
		}
	}
	if owner.Type == "Lambda" {
		s.evaluateStep(owner.Child("body"))
	} else {
		s.block(owner, "body")
	}
	return s
}

// refuse records why the scope cannot be analysed.
func (s *scope) refuse(at *syntax.Node, reason string) {
	what := "the " + s.owner.Type
	if name := s.owner.Child("name"); name != nil {
		what = name.Label
	}
	s.problem = cmp.Or(s.problem, &syntax.Error{Line: at.Line, Message: fmt.Sprintf("%s is not labelled: %s", what, reason)})
}

// event places an event at the current point. An exception may follow any event.
func (s *scope) event(n *syntax.Node, role flow.Role) flow.Event {
	if s.at == flow.Nowhere {
		s.at = s.graph.NewBlock() // dead code is still analysed
	}
	e := flow.Event{Block: s.at, Role: role, Node: n}
	if s.exits[byRaise] != flow.Nowhere {
		s.graph.Jump(s.fork(), s.exits[byRaise])
	}
	return e
}

// step starts a unit of control flow. Its accesses follow it.
func (s *scope) step(n *syntax.Node) { s.steps = append(s.steps, s.event(n, flow.Asks|flow.Steps)) }

func (s *scope) access(n *syntax.Node, role flow.Role) {
	v := s.variable(n.Label)
	v.events = append(v.events, s.event(n, role))
}

func (s *scope) variable(name string) *variable {
	if v := s.named[name]; v != nil {
		return v
	}
	return s.declare(name, s.owner)
}

func (s *scope) declare(name string, owner *syntax.Node) *variable {
	v := &variable{name: name, owner: owner}
	s.named[name], s.variables = v, append(s.variables, v)
	return v
}

// fork ends the current block and returns it, so that another branch can start there too.
func (s *scope) fork() flow.Block {
	from := s.at
	s.resume(from)
	return from
}

// resume goes on in a new block, which control enters from the ends of the given ones.
func (s *scope) resume(from ...flow.Block) { s.at = s.graph.Entered(s.graph.NewBlock(from...)) }

// jump leaves the current block for good.
func (s *scope) jump(to flow.Block) {
	s.graph.Jump(s.at, to)
	s.at = flow.Nowhere
}

// loopHead starts a block that later jumps can lead back to.
func (s *scope) loopHead() flow.Block {
	s.at = s.graph.NewBlock(s.at)
	return s.at
}

// either traces two branches that start and end together.
func (s *scope) either(first, second func()) {
	from := s.fork()
	first()
	end := s.at
	s.resume(from)
	second()
	s.resume(end, s.at)
}
