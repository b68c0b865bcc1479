package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Report is what an agent has told a hook.
type Report struct {
	Moment   Moment
	Session  string
	Subagent string // "" for the session's own turn
	Text     string // the prompt, or what the tool is about to do

	Transcript string // the session's, for [IsInterrupted]

	// Background says whether the session has commands or subagents that go on
	// by themselves. It means something only with KnowsBackground, which claude alone sets.
	Background, KnowsBackground bool
}

// hookInput has the fields that the agents share. opencode's plugin writes the same.
type hookInput struct {
	Session    string `json:"session_id"`
	Subagent   string `json:"agent_id"`
	Prompt     string `json:"prompt"`
	Tool       string `json:"tool_name"`
	Transcript string `json:"transcript_path"`
	Arguments  struct {
		Command      string `json:"command"`
		File         string `json:"file_path"`
		Path         string `json:"path"`
		InBackground bool   `json:"run_in_background"`
	} `json:"tool_input"`
	Tasks []struct{} `json:"background_tasks"`
}

// readingTools change no file, so a save before one would be wasted. The names are in lower case.
var readingTools = []string{"glob", "grep", "read", "report_intent", "rg", "todowrite", "update_plan", "view", "webfetch", "websearch"}

// ownPrompts begin what an agent sends itself when background work ends.
var ownPrompts = []string{"<task-notification>", "<system_notification>"}

// ReadReport reads a hook's input, and says whether there is anything to pass on.
// Input that cannot be read still shows that the agent is at work, but never that it has stopped.
func ReadReport(moment Moment, input io.Reader) (r Report, isNews bool) {
	var in hookInput
	var otherType *json.UnmarshalTypeError // as in the arguments of an unknown tool; the other fields are still read
	err := json.NewDecoder(input).Decode(&in)
	isRead := err == nil || errors.As(err, &otherType) && otherType.Field != ""
	r = Report{Moment: moment, Session: in.Session, Subagent: in.Subagent, Transcript: in.Transcript}
	switch moment {
	case AtPrompt:
		isOwn := func(start string) bool { return strings.HasPrefix(in.Prompt, start) }
		if r.Text = in.Prompt; r.Subagent != "" || slices.ContainsFunc(ownPrompts, isOwn) {
			r.Moment, r.Text = AtTool, ""
		}
		return r, true
	case AtTool:
		r.Text, r.Background, r.KnowsBackground = in.label(), in.Arguments.InBackground, in.Arguments.InBackground
		return r, !slices.Contains(readingTools, strings.ToLower(in.Tool))
	case AtStop:
		r.Background, r.KnowsBackground = len(in.Tasks) > 0, in.Tasks != nil
		return r, isRead
	}
	return r, moment == AtSubagentStart
}

// label is a shell's command, or else the tool's name and its file.
func (in hookInput) label() string {
	if command := in.Arguments.Command; command != "" && strings.EqualFold(in.Tool, "bash") {
		return command
	}
	if file := cmp.Or(in.Arguments.File, in.Arguments.Path); file != "" {
		return in.Tool + " " + filepath.Base(file)
	}
	return in.Tool
}

// IsInterrupted reports whether the end of a transcript shows that the user has
// interrupted the turn since a time. claude runs no hook for that.
func IsInterrupted(transcript []byte, since time.Time) bool {
	for line := range bytes.Lines(transcript) {
		var entry struct {
			Type      string
			Timestamp time.Time
			Message   struct{ Content []struct{ Text string } }
		}
		const mark = "[Request interrupted by user"
		if !bytes.Contains(line, []byte(mark)) || json.Unmarshal(line, &entry) != nil {
			continue
		}
		if parts := entry.Message.Content; entry.Type == "user" && len(parts) == 1 && strings.HasPrefix(parts[0].Text, mark) && entry.Timestamp.After(since) {
			return true
		}
	}
	return false
}
