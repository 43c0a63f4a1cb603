package syntax

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadSpec reads a [Spec] in JSON and checks it. The file's name is for messages.
func ReadSpec(r io.Reader, file string) (Spec, error) {
	var spec Spec
	in := newJSONInput(r, file)
	if err := json.UnmarshalDecode(in.dec, &spec, json.RejectUnknownMembers(true)); err != nil {
		return nil, in.locate(fmt.Errorf(`%w: a spec is a list of {"type", "root", "fields"}`, err))
	}
	if _, err := Compile(spec); err != nil {
		return nil, &Error{File: file, Message: err.Error()}
	}
	return spec, nil
}

// ReadTrees streams the trees in JSON text, which holds one, one a line, or a list of them.
// It stops at the first mistake, which is an [*Error].
//
// A node is an object with a string under "_type", "type", "node_type" or "kind". Its label
// is the string under "label", "name" or "id", and its place is under "line" and "col",
// "lineno" and "col_offset", or "loc". Every member that holds nodes is a field. Nodes inside
// an object that is not itself one have the field "OUTER.INNER". Other members are ignored.
func ReadTrees(r io.Reader, file string) iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		in := newJSONInput(r, file)
		for found := false; ; found = true {
			tree, err := in.nextTree()
			if err == io.EOF && found {
				return
			}
			if tree == nil && (err == nil || err == io.EOF) {
				err = errors.New(`no tree here: a node is an object with a "type"`)
			}
			if err != nil {
				yield(nil, in.locate(err))
				return
			}
			if !yield(tree, nil) {
				return
			}
		}
	}
}

// A jsonInput is a decoder that knows its line.
type jsonInput struct {
	file     string
	text     io.Reader
	newlines int // read so far
	dec      *jsontext.Decoder
}

func newJSONInput(r io.Reader, file string) *jsonInput {
	in := &jsonInput{file: file, text: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	in.dec = jsontext.NewDecoder(in)
	return in
}

func (in *jsonInput) Read(p []byte) (int, error) {
	n, err := in.text.Read(p)
	in.newlines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// locate adds the file and the current line to an error.
func (in *jsonInput) locate(err error) error {
	ahead, message := in.dec.UnreadBuffer(), err.Error()
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		ahead = ahead[max(0, min(len(ahead), int(syntactic.ByteOffset-in.dec.InputOffset()))):]
		message = "bad JSON: " + syntactic.Err.Error()
	}
	return &Error{File: in.file, Line: 1 + in.newlines - bytes.Count(ahead, []byte("\n")), Message: message}
}

// nextTree reads the next value, stepping in and out of lists so that none is held whole.
// It returns nil if the value is not a node.
func (in *jsonInput) nextTree() (*Node, error) {
	for kind := in.dec.PeekKind(); kind == '[' || kind == ']'; kind = in.dec.PeekKind() {
		if _, err := in.dec.ReadToken(); err != nil {
			return nil, err
		}
	}
	var holder jsonObject
	if err := holder.readValue(in.dec, ""); err != nil || len(holder.children) == 0 || holder.children[0].Field != "" {
		return nil, err
	}
	return holder.children[0], nil
}

// maxFieldName bounds the dotted names of fields, whose cost would be quadratic in their depth.
const maxFieldName = 256

// A jsonObject gathers an object's members, which may come in any order.
type jsonObject struct {
	types     [4]string // in order of preference
	labels    [3]string
	line, col int
	children  []*Node
}

func (o *jsonObject) readValue(dec *jsontext.Decoder, key string) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '"':
		if i := slices.Index([]string{"_type", "type", "node_type", "kind"}, key); i >= 0 {
			o.types[i] = token.String()
		} else if i := slices.Index([]string{"label", "name", "id"}, key); i >= 0 {
			o.labels[i] = token.String()
		}
		fallthrough // a line or column may be written as text
	case '0':
		switch key {
		case "line", "lineno":
			o.line = position(token)
		case "col", "col_offset", "column":
			o.col = position(token)
		}
	case '[':
		for dec.PeekKind() != ']' {
			if err := o.readValue(dec, key); err != nil {
				return err
			}
		}
		_, err = dec.ReadToken()
	case '{':
		err = o.readObject(dec, key)
	}
	return err
}

// position returns a line or column, or 0 for a number that cannot be one.
func position(number jsontext.Token) int {
	if n, err := strconv.ParseFloat(number.String(), 64); err == nil && n >= 0 && n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

// readObject reads the rest of an object that is the member key of o.
func (o *jsonObject) readObject(dec *jsontext.Decoder, key string) error {
	var inner jsonObject
	for {
		name, err := dec.ReadToken()
		if err != nil {
			return err
		}
		if name.Kind() == '}' {
			break
		}
		if err := inner.readValue(dec, name.String()); err != nil {
			return err
		}
	}
	if nodeType := cmp.Or(inner.types[:]...); nodeType != "" {
		o.children = append(o.children, &Node{
			Type: nodeType, Label: cmp.Or(inner.labels[:]...), Line: inner.line, Col: inner.col,
			Field: key, Children: inner.children,
		})
		return nil
	}
	if key == "loc" || key == "start" {
		o.line, o.col = inner.line, inner.col
	}
	for _, child := range inner.children {
		if child.Field = key + "." + child.Field; len(child.Field) > maxFieldName {
			return fmt.Errorf(`objects without a "type" make a field's name longer than %d bytes`, maxFieldName)
		}
	}
	o.children = append(o.children, inner.children...)
	return nil
}
