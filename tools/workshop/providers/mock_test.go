//go:build providers

package providers

import (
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
// only on its request, so that a provider can be run again and again.
type model struct {
	tool   string
	args   object
	marker string // in args, and so in every request that follows the call

	sawDenial atomic.Bool // whether the command's output told of a refused write
}

type object = map[string]any

// A call is a model's request to run a tool. A nil call means the final answer.
type call struct {
	tool string
	args object
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	var request struct{ Tools json.RawMessage }
	if err != nil || json.Unmarshal(body, &request) != nil {
		http.Error(w, "want a JSON body", http.StatusBadRequest)
		return
	}
	text := string(body)
	var c *call
	// Side requests, such as for a title, offer no shell.
	if strings.Contains(string(request.Tools), `"`+m.tool+`"`) && !strings.Contains(text, m.marker) {
		c = &call{m.tool, m.args}
	}
	if strings.Contains(text, m.marker+": Permission denied") {
		m.sawDenial.Store(true)
	}

	w.Header().Set("Content-Type", "text/event-stream")
	switch path := r.URL.Path; {
	case path == "/v1/responses":
		send(w, responsesEvents(c))
	case path == "/v1/chat/completions":
		send(w, chatEvents(c))
		fmt.Fprint(w, "data: [DONE]\n\n")
	case path == "/v1/messages":
		send(w, messagesEvents(c))
	case strings.HasSuffix(path, ":streamGenerateContent"):
		send(w, geminiEvents(c))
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
