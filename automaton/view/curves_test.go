package view

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const sampleLog = `{"restart":1,"updates":100,"loss":30,"best":true,"validation":{"f1":0.5}}
{"restart":2,"updates":200,"loss":20,"best":true,"validation":{"f1":0.7}}
{"restart":1,"updates":300,"loss":0.2,"best":false,"validation":{"f1":0.6}}
`

func TestCurves(t *testing.T) {
	curves, err := ReadLog(strings.NewReader(sampleLog+`{"restart":0,"updates":300,"loss":0,"best":true}`+"\n"+`{"restart":1,"updates":50,"loss":1}`), "log")
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, curves.WriteSVG(&out, markup))
	texts := svgTexts(t, &out)
	require.Subset(t, texts, []string{
		markup, "3 restarts · 350 updates", "Training loss", "Validation F1", "restart 2, the best", "restart 1", "restart 1 of run 2",
	})
	require.NotContains(t, texts, "Validation MRR")

	curves, err = ReadLog(strings.NewReader(`{"updates":10,"actions":90.5,"value":-12}`), "log")
	require.NoError(t, err)
	require.NoError(t, curves.WriteSVG(&out, "options"))
	require.Subset(t, svgTexts(t, &out), []string{"Expected actions to the goal", "Mean value"})

	require.ErrorContains(t, Curves{}.WriteHTML(io.Discard, ""), "no loss")
}

func TestLogsAsPeopleSaveThem(t *testing.T) {
	want, err := ReadLog(strings.NewReader(sampleLog), "log")
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + sampleLog, strings.ReplaceAll(sampleLog, "\n", "\r\n\r\n"), sampleLog + `{"restart":2,"lo`} {
		got, err := ReadLog(strings.NewReader(text), "log")
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.True(t, IsLog([]byte(text)))
	}
}

func TestBadLogs(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "log has no complete line",
		`{"nodes":[]}`:                    "log:1: this is not",
		"{\"loss\":\n" + sampleLog:        "log:1: this is not",
		strings.Repeat("x", MaxLogLine+1): "log:1: the line is past the limit",
	} {
		_, err := ReadLog(strings.NewReader(text), "log")
		require.ErrorContains(t, err, want)
		require.False(t, IsLog([]byte(text)))
	}
}

func FuzzCurves(f *testing.F) {
	f.Add(sampleLog)
	f.Add(`{"loss":0}`)
	f.Add(`{"loss":1e308,"updates":-5}` + "\n" + `{"loss":-1e308}`)
	f.Add(`{"loss":1e308,"updates":9223372036854775807}` + "\n" + `{"loss":5e-324}`)
	f.Fuzz(func(t *testing.T, text string) {
		if curves, err := ReadLog(strings.NewReader(text), "log"); err == nil {
			var out bytes.Buffer
			require.NoError(t, curves.WriteSVG(&out, "log"))
			require.Contains(t, svgTexts(t, &out), "log")
		}
	})
}
