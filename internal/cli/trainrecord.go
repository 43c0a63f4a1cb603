package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/gfsa-go/gfsa/automaton"
	"github.com/gfsa-go/gfsa/automaton/train"
)

// A recorder writes a training run's model and log as the run goes. Unlike other outputs
// they do not wait for the command to succeed, since they are meant to outlive a kill.
type recorder struct {
	app       *app
	modelPath string
	logPath   string
	appendLog bool
	log       *os.File // opened with the first line, so that bad input leaves an earlier log
}

func (a *app) newRecorder(modelPath, logPath string, appendLog bool) (*recorder, error) {
	paths := []string{modelPath}
	if !isStdout(logPath) {
		paths = append(paths, logPath)
	}
	return &recorder{app: a, modelPath: modelPath, logPath: logPath, appendLog: appendLog}, a.checkWritable(paths)
}

// checkWritable makes the checks of [app.create], and leaves no files.
func (a *app) checkWritable(paths []string) error {
	defer func() {
		for out := a.takeOutput(a.stats.out); out != nil; out = a.takeOutput(a.stats.out) {
			out.discard()
		}
	}()
	for _, path := range paths {
		if _, err := a.create(path); err != nil {
			return err
		}
	}
	return nil
}

// keep replaces the model's file.
func (r *recorder) keep(m *automaton.Model) error { return m.Save(r.modelPath) }

// logLine adds a value to the log, if there is one.
func (r *recorder) logLine(value any) error {
	if r.logPath == "" {
		return nil
	}
	line, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err
	}
	out := r.app.stdout
	if r.logPath != stdio {
		if err := r.openLog(); err != nil {
			return err
		}
		out = r.log
	}
	_, err = out.Write(append(line, '\n'))
	return err
}

func (r *recorder) openLog() (err error) {
	if r.log != nil {
		return nil
	}
	mode := os.O_TRUNC
	if r.appendLog {
		mode = os.O_APPEND
	}
	r.log, err = os.OpenFile(r.logPath, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	return err
}

func (r *recorder) close() error {
	if r.log == nil {
		return nil
	}
	return r.log.Close()
}

// progress records one validation of a relation's search.
func (r *recorder) progress(p train.Progress) error {
	if p.Improved {
		if err := r.keep(p.Best.Model); err != nil {
			return err
		}
	}
	r.app.setStatus(fmt.Sprintf("%s, %s, %s, best %s", p.Phase,
		count(p.Best.Restarts, "restart"), count(p.Best.Updates, "update"), describeValidation(p.Best.Validation)))
	return r.logLine(struct {
		Seconds float64     `json:"seconds"`
		Phase   train.Phase `json:"phase"`
		Restart int         `json:"restart"`
		Updates int         `json:"updates"`
		Loss    float64     `json:"loss"`
		Best    bool        `json:"best"`
		Score   scoreReport `json:"validation"`
	}{time.Since(r.app.stats.began).Seconds(), p.Phase, p.Restart, p.Best.Updates, p.Loss, p.Improved, newScoreReport(p.Validation, defaultHits())})
}
