package view

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"
)

var (
	//go:embed assets/page.css
	pageStyle string
	//go:embed assets/page.js
	pageScript string
)

// A document is what every HTML file has.
type document struct {
	Title, Subtitle string
	Style           template.CSS
	Script          template.JS
}

// Policy lets the document run its own style and script, and load nothing.
func (d document) Policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(string(d.Style)) + "; script-src " + hash(string(d.Script))
}

type page struct {
	document
	Form      form
	Stage     drawing
	Keys      []drawing
	Notes     []string
	Outputs   []string // their names, if there are several
	Options   []drawing
	OptionKey drawing
	Diagram   *diagram
	Recording template.HTML // JSON, gzipped, in base64
}

// WriteHTML writes an interactive page that needs no other file and no network.
//
// Its probabilities are those of [automaton.Chain.Solve]. The steps and likeliest walks that it
// holds for each start are limited by a budget, and it says what is left out.
func (v *View) WriteHTML(ctx context.Context, w io.Writer) error {
	r, err := v.record(ctx)
	if err != nil {
		return err
	}
	p := page{
		document: document{v.opts.Title, v.subtitle(), template.CSS(pageStyle), template.JS(pageScript)},
		Form:     v.stage.form, Stage: v.stage.drawing, OptionKey: optionsKey(),
		Keys: append([]drawing{scaleKey("Chance of finishing here"), startKey()}, v.verdictKeys(nil)...),
	}
	p.Stage.Title = "The graph"
	if p.Notes, err = v.notes(ctx, r); err != nil {
		return err
	}
	if p.Recording, err = pack(r); err != nil {
		return err
	}
	if p.Diagram, err = v.diagram(ctx); err != nil {
		return err
	}
	for output := 0; output < v.outputs() && v.outputs() > 1; output++ {
		p.Outputs = append(p.Outputs, strconv.Itoa(output))
	}
	if v.hasOptions() {
		if p.Options, err = v.drawOptions(ctx); err != nil {
			return err
		}
	}
	return render(w, "page", p)
}

func render(w io.Writer, name string, data any) error {
	buffered := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(buffered, name, data); err != nil {
		return err
	}
	return buffered.Flush()
}

// notes says what a page leaves out.
func (v *View) notes(ctx context.Context, r *recording) (notes []string, err error) {
	answers, err := v.solve(ctx, v.focus, v.opts.Output, mostTargets)
	if err != nil {
		return nil, err
	}
	notes = v.leftOut(answers)
	if len(r.Starts) < len(v.stage.markOf) {
		notes = append(notes, fmt.Sprintf("Walks are recorded from %s. Any other can be a start with --from.", counted(len(r.Starts), "node")))
	}
	if v.relation == "" && len(v.graph.Relations()) > 0 {
		notes = append(notes, "To mark right, missed and false edges, name one of the graph's relations with --relation.")
	}
	return notes, nil
}

// pack writes a recording with probabilities to 7 significant digits.
func pack(r *recording) (template.HTML, error) {
	var packed bytes.Buffer
	encoder := base64.NewEncoder(base64.StdEncoding, &packed)
	zipper, _ := gzip.NewWriterLevel(encoder, 4)
	short := json.WithMarshalers(json.MarshalFunc(func(p float64) ([]byte, error) {
		return strconv.AppendFloat(nil, p, 'g', 7, 64), nil
	}))
	if err := json.MarshalWrite(zipper, r, json.Deterministic(true), short); err != nil {
		return "", err
	}
	// Neither can fail, since they write to memory.
	zipper.Close()
	encoder.Close()
	return template.HTML(packed.String()), nil
}
