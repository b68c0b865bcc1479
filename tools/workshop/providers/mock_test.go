//go:build providers && linux

package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
)

const (
	maxRequestBytes = 8 << 20
	finalAnswer     = "The turn is over."
)

// A model asks for one shell command, then ends the turn. Each reply depends
// only on the task and the request, so that a provider can be run again and again.
type model struct {
	tool    string
	task    atomic.Pointer[task]
	replies atomic.Int64
}

// A task is the command that the model asks for in one turn.
type task struct {
	args   object
	marker string // in args, and so in every request that follows the call

	// For a call that starts a subagent: the tool, the user's prompt, and the subagent's own task.
	tool, prompt string
	subagent     *task

	started  atomic.Bool // whether the model has asked for the command
	finished atomic.Bool // whether the command's output came back
}

type object = map[string]any

// A reply is either a call of a tool or a text.
type reply struct {
	id   string
	tool string
	args object
	text string
}

func (m *model) replyTo(request, tools string) reply {
	id := fmt.Sprint(m.replies.Add(1))
	task := m.task.Load()
	offersShell := strings.Contains(tools, `"`+m.tool+`"`)
	if !offersShell {
		return reply{id: id, text: "A title"}
	}
	if task.subagent != nil && !strings.Contains(request, task.prompt) {
		task = task.subagent
	}
	if !strings.Contains(request, task.marker) {
		task.started.Store(true)
		return reply{id: id, tool: cmp.Or(task.tool, m.tool), args: task.args}
	}
	task.finished.Store(true)
	return reply{id: id, text: finalAnswer}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	var request struct{ Tools json.RawMessage }
	if err != nil || json.Unmarshal(body, &request) != nil {
		http.Error(w, "want a JSON body", http.StatusBadRequest)
		return
	}
	answer := m.replyTo(string(body), string(request.Tools))

	w.Header().Set("Content-Type", "text/event-stream")
	switch path := r.URL.Path; {
	case path == "/v1/responses":
		send(w, responsesEvents(answer))
	case path == "/v1/chat/completions":
		send(w, chatEvents(answer))
		fmt.Fprint(w, "data: [DONE]\n\n")
	case path == "/v1/messages":
		send(w, messagesEvents(answer))
	case strings.HasSuffix(path, ":streamGenerateContent"):
		send(w, geminiEvents(answer))
	default:
		http.NotFound(w, r)
	}
}

func send(w io.Writer, events []object) {
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func encode(o object) string {
	text, _ := json.Marshal(o) // literals of this package always marshal
	return string(text)
}
