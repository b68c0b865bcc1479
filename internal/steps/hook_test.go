//go:build linux || darwin

package steps

import (
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
)

func TestAnAgentIsIdleOnlyWhenAllItsWorkHasStopped(t *testing.T) {
	// Each line has a process, a moment, the hook's input, and the save that is due.
	for name, script := range map[string]string{
		"a turn": `1 prompt {"prompt":"hi"} => prompt hi
			1 tool {"tool_name":"Bash","tool_input":{"command":"ls"}} => command ls
			1 tool {"tool_name":"Read"} =>
			1 tool {"tool_name":"Edit","tool_input":{"file_path":"/a/b.go"}} => command Edit b.go
			1 tool {"tool_input":"patch","tool_name":"apply_patch"} => command apply_patch
			1 stop {} => idle`,
		"a subagent that outlasts it": `1 prompt {} => prompt
			1 subagent {"agent_id":"a"} =>
			1 prompt {"session_id":"a","agent_id":"a","prompt":"help"} => command
			1 stop {} =>
			1 stop {"agent_id":"a"} => idle`,
		"an interrupted subagent": `1 prompt {} => prompt
			1 subagent {"agent_id":"a"} =>
			1 stop {"background_tasks":[]} => idle`,
		"a command in the background": `1 prompt {} => prompt
			1 stop {"background_tasks":[{"id":"b"}]} =>
			1 prompt {"prompt":"<task-notification>"} => command
			1 stop {"background_tasks":[]} => idle`,
		"an agent that it starts": `1 prompt {} => prompt
			2 prompt {"session_id":"inner"} =>
			2 tool {"session_id":"inner"} => command
			2 stop {"session_id":"inner"} =>
			1 stop {} => idle
			3 prompt {"session_id":"restarted"} => prompt`,
		"two sessions": `1 prompt {"session_id":"a"} => prompt
			1 prompt {"session_id":"b"} => prompt
			1 stop {"session_id":"a"} =>
			1 stop {"session_id":"b"} => idle`,
		"broken input": `1 prompt {"prom => prompt
			1 tool [] => command
			1 stop [] =>
			1 stop {"agent_id": =>
			1 unknown {} =>`,
	} {
		w := workers{isAgent: true}
		for line := range strings.Lines(script) {
			given, want, _ := strings.Cut(line, "=>")
			words, got := strings.Fields(given), ""
			if report, isNews := catalog.ReadReport(catalog.Moment(words[1]), strings.NewReader(words[2])); isNews {
				if cause, isDue := w.note(hookCall{Report: report, Process: words[0]}); isDue {
					got = string(cause) + " " + report.Text
				}
			}
			if !slices.Equal(strings.Fields(got), strings.Fields(want)) {
				t.Errorf("%s: %s: got %q", name, strings.TrimSpace(line), got)
			}
		}
	}
}

func TestAHookSavesFirstAndTakesAllItsInput(t *testing.T) {
	r := record(t)
	hook := func(socket, moment, input string) {
		t.Helper()
		unread := strings.NewReader(input)
		RunHook(environ.Env{Vars: []string{SocketVariable + "=" + socket, RunVariable + "=id"}}, []string{moment, "1"}, unread)
		if unread.Len() > 0 {
			t.Errorf("%d bytes were left unread", unread.Len())
		}
	}
	hook(r.Socket, "prompt", `{"prompt": "`+strings.Repeat("é", longestText)+`"}`)
	hook(r.Socket, "tool", `{"tool_name": "Bash", "tool_input": {"command": "touch new"}}`)
	r.Write("$R/new", "")
	hook(r.Socket+"-gone", "tool", `{}`)
	hook(r.Socket, "tool", `{"content": "`+strings.Repeat("x", longestInput)+`"}`)
	if step := <-r.steps; step.Label != "touch new" || step.PromptText != strings.Repeat("é", longestText/2)+"..." {
		t.Errorf("got %+v", step)
	}
}
