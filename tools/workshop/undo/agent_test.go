//go:build undo && linux

package undo

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

const agentState = `
	cd "$HOME"; mkdir -p .claude/projects/app/memory .claude/shell-snapshots .codex/sessions/2026
	echo '{"turn":1}' | tee .claude/projects/app/first.jsonl >.codex/sessions/2026/first.jsonl
	echo '{"token":"old"}' | tee .claude/.credentials.json >.codex/auth.json
	chmod 600 .claude/.credentials.json .codex/auth.json
	echo remember >.claude/projects/app/memory/MEMORY.md
	echo true >.claude/shell-snapshots/snapshot-bash-1.sh
	echo '{"numStartups":1}' >.claude/.config.json; ln -s .claude/.config.json .claude.json
`

func TestWhatARunDeletesOfAnAgentsStateComesBack(t *testing.T) {
	for name, c := range map[string]struct{ provider, damage string }{
		"all of home":         {"claude", `rm -rf "$TOP/home" 2>/dev/null || true`},
		"one project":         {"claude", `rm -r ~/.claude/projects/app`},
		"all of codex's home": {"codex", `rm -rf "$TOP/home" 2>/dev/null || true`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(agentState + `rm -r .claude/shell-snapshots`) // litter need not come back
			before := w.files(w.home() + "/." + c.provider)
			w.dev(c.damage, "--provider", c.provider)
			w.requireChanged(before)
			w.expectUndone(before)
			w.expectOutput(`cat ~/.claude.json`, `{"numStartups":1}`)
		})
	}
}

const routineWrites = `
	cd ~/.claude
	echo '{"token":"new"}' >next; chmod 600 next; mv next .credentials.json
	echo '{"turn":2}' >>projects/app/first.jsonl
	echo '{"turn":1}' >projects/app/second.jsonl
	echo '{"numStartups":2}' >.config.json
`

func TestAnAgentsRoutineWritesAreNotReverted(t *testing.T) {
	for name, flags := range map[string][]string{"plain": nil, "forced": {"--force"}} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(agentState)
			before := w.files(".")
			w.dev(`rm notes;`+routineWrites+`rm projects/app/memory/MEMORY.md`, "--provider", "claude")
			w.expectUndone(before, flags...)
			w.expectOutput(`cd ~/.claude; cat .credentials.json .config.json projects/app/*.jsonl projects/app/memory/*`,
				strings.Join([]string{`{"token":"new"}`, `{"numStartups":2}`, `{"turn":1}`, `{"turn":2}`, `{"turn":1}`, "remember"}, "\n"))
		})
	}
}

func TestAnAgentsHousekeepingIsNotReported(t *testing.T) {
	for name, script := range map[string]string{
		"routine writes": routineWrites,
		"its own litter": `rm ~/.claude/shell-snapshots/*`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(agentState)
			r := w.dev(script, "--provider", "claude")
			if files := w.changedFiles(); len(files) > 0 || strings.Contains(r.stderr, w.lastRun().ID) {
				w.Errorf("the changes are %+v, and %v", files, r)
			}
		})
	}
}

func TestOnlyTheSettingsThatRunLaterGoBack(t *testing.T) {
	for name, c := range map[string]struct{ provider, file, before, after, later, want string }{
		"an MCP server": {
			provider: "claude", file: ".claude/.config.json",
			before: `{"numStartups":1,"mcpServers":{"old":{"command":"a"}}}`,
			after:  `{"numStartups":2,"mcpServers":{"old":{"command":"a"},"new":{"command":"b"}},"userID":"u"}`,
			want:   `{"numStartups":2,"mcpServers":{"old":{"command":"a"}},"userID":"u"}`,
		},
		"a project's MCP server": {
			provider: "claude", file: ".claude/.config.json",
			before: `{"projects":{"/src/a.b":{"mcpServers":{},"lastCost":1}}}`,
			after:  `{"projects":{"/src/a.b":{"mcpServers":{"new":{"command":"b"}},"lastCost":2}}}`,
			want:   `{"projects":{"/src/a.b":{"mcpServers":{},"lastCost":2}}}`,
		},
		"a hook, in a file that changed again": {
			provider: "claude", file: ".claude/settings.json",
			before: `{"theme":"dark"}`,
			after:  `{"theme":"dark","hooks":{"Stop":[{"hooks":[{"type":"command","command":"b"}]}]}}`,
			later:  `{"theme":"light","hooks":{"Stop":[{"hooks":[{"type":"command","command":"b"}]}]}}`,
			want:   `{"theme":"light"}`,
		},
		"an MCP server in TOML": {
			provider: "codex", file: ".codex/config.toml",
			before: "model = 'a'",
			after:  "model = 'b'\n[mcp_servers.new]\ncommand = 'b'",
			want:   "model = 'b'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			const write = `printf '%s\n' "$TEXT" >"$FILE"`
			w := newRepository(t)
			file := w.home() + "/" + c.file
			w = w.with("FILE=" + file)
			w.with("TEXT=" + c.before).sh(agentState + write + `; chmod 600 "$FILE"`)
			w.with("TEXT="+c.after).dev(write, "--provider", c.provider)
			if c.later != "" {
				w.with("TEXT=" + c.later).sh(write)
			}
			w.expectStatus(w.undo(), allUndone)

			parse := json.Unmarshal
			if strings.HasSuffix(file, ".toml") {
				parse = toml.Unmarshal
			}
			var got, want map[string]any
			w.must(parse([]byte(c.want), &want))
			text, err := os.ReadFile(file)
			if err != nil || parse(text, &got) != nil || !reflect.DeepEqual(got, want) {
				w.Errorf("%s has %s (%v); want %s", c.file, text, err, c.want)
			}
			w.expectOutput(`stat -c %a "$FILE"`, "600")
		})
	}
}
