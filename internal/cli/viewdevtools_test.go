//go:build browser

package cli

import (
	"bufio"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// A browser is one tab of a headless Chromium, driven by the DevTools protocol over pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	lastID   int
	session  string
	events   []message
}

type message struct {
	ID      int            `json:"id,omitzero"`
	Session string         `json:"sessionId,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  object         `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   object         `json:"error,omitzero"`
}

type object = map[string]any

// patience turns a browser that hangs into a failure.
const patience = 3 * time.Minute

func startBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	require.NoError(t, err, "the browser test needs chromium on the PATH")
	profile, err := os.MkdirTemp("", "gfsa-chromium")
	require.NoError(t, err)
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "about:blank")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // Chromium does not start as root without it
	}
	itsInput, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, itsOutput, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, replies.SetReadDeadline(time.Now().Add(patience)))
	cmd.ExtraFiles = []*os.File{itsInput, itsOutput}
	require.NoError(t, cmd.Start())
	itsInput.Close()
	itsOutput.Close()
	t.Cleanup(func() {
		commands.Close() // which asks it to quit
		defer time.AfterFunc(10*time.Second, func() { cmd.Process.Kill() }).Stop()
		cmd.Wait()
		replies.Close()
		os.RemoveAll(profile) // its helpers may still be writing there, which t.TempDir would call a failure
	})

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	tab := call[object](b, "Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = call[object](b, "Target.attachToTarget", object{"targetId": tab, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.do(domain+".enable", nil)
	}
	b.resize(1366, 768)
	return b
}

// call sends a command and returns its result. It keeps the events that come meanwhile.
func call[Result any](b *browser, method string, params object) (result Result) {
	b.lastID++
	command, err := json.Marshal(message{ID: b.lastID, Session: b.session, Method: method, Params: params})
	require.NoError(b.t, err)
	_, err = b.commands.Write(append(command, 0))
	require.NoError(b.t, err)
	for {
		if m := b.receive(); m.ID == b.lastID {
			require.Nil(b.t, m.Error, method)
			require.NoError(b.t, json.Unmarshal(m.Result, &result))
			return result
		}
	}
}

func (b *browser) receive() (m message) {
	text, err := b.replies.ReadBytes(0)
	require.NoError(b.t, err)
	require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &m))
	require.NotEqual(b.t, "Page.javascriptDialogOpening", m.Method)
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) do(method string, params object) { call[object](b, method, params) }

// evaluate returns the value of a JavaScript expression, or of the promise that it gives.
func evaluate[Value any](b *browser, expression string) Value {
	reply := call[struct {
		Result struct {
			Value Value `json:"value"`
		} `json:"result"`
		Exception object `json:"exceptionDetails"`
	}](b, "Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true})
	require.Nil(b.t, reply.Exception, expression)
	return reply.Result.Value
}

func (b *browser) waitUntil(condition string) {
	evaluate[any](b, "new Promise((done) => { const poll = () => ("+condition+") ? done() : setTimeout(poll, 10); poll(); })")
}

func (b *browser) resize(width, height int) {
	b.do("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// open loads a file. When the test ends, it checks that nothing was logged and nothing else requested.
func (b *browser) open(path string) {
	url := (&url.URL{Scheme: "file", Path: path}).String()
	b.events = nil
	b.do("Page.navigate", object{"url": url})
	for !slices.ContainsFunc(b.events, func(m message) bool { return m.Method == "Page.loadEventFired" }) {
		b.receive()
	}
	b.t.Cleanup(func() {
		evaluate[any](b, "0") // lets the last events arrive
		var requests []any
		for _, m := range b.events {
			require.NotContains(b.t, []string{"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"}, m.Method, m.Params)
			if m.Method == "Network.requestWillBeSent" {
				requests = append(requests, m.Params["request"].(object)["url"])
			}
		}
		require.Equal(b.t, []any{url}, requests)
	})
}

const shiftKey = 8

// click presses the mouse on the middle of the element that an expression gives.
func (b *browser) click(element string, modifiers int) {
	at := evaluate[[2]float64](b, `((element) => {
		element.scrollIntoView({ block: "center", inline: "center" });
		const box = element.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+element+")")
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.do("Input.dispatchMouseEvent", object{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1, "modifiers": modifiers})
	}
}

func (b *browser) press(keys ...string) {
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowRight": 39}
	for _, key := range keys {
		down := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if key == "Enter" {
			down["text"] = "\r"
		}
		b.do("Input.dispatchKeyEvent", down)
		b.do("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]})
	}
}
