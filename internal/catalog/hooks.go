package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// HookVariable names the program that every hook starts, and HookFlag is its first argument.
// The [Moment] and the agent's process id follow.
const (
	HookVariable = "CONTAIN_HOOK"
	HookFlag     = "--contain-hook"
)

// A Moment is a point in an agent's work at which it runs a hook.
type Moment string

// The moments.
const (
	AtPrompt        Moment = "prompt"
	AtTool          Moment = "tool" // before any tool, since an edit or an MCP server changes files too
	AtSubagentStart Moment = "subagent"
	AtStop          Moment = "stop" // of a turn, a subagent or a session
)

// A hookEvent is an agent's name for a moment.
type hookEvent struct {
	name   string
	moment Moment
}

// hookSeconds is how long an agent is asked to wait for a hook, which gives up sooner by itself.
const hookSeconds = 30

// command is the shell's text for the hook. An agent shows a hook's output to the
// model, and may deny a tool if one fails, so it is silent and succeeds even with no program.
func (e hookEvent) command() string {
	return fmt.Sprintf(`"$%s" %s %s "$PPID" >/dev/null 2>&1 || true`, HookVariable, HookFlag, e.moment)
}

// Hooks is what one call needs so that its agents report their work. None of it outlasts the run.
type Hooks struct {
	Insert    []Insertion
	Variables []Variable
	Files     map[string]string // the text of each, by path
	Notices   []string

	// IsAgent is set if the command itself will report. In a shell, a person may be at work at any time.
	IsAgent bool
}

// IsEmpty reports whether the call gets no hooks.
func (h Hooks) IsEmpty() bool { return len(h.Insert)+len(h.Variables) == 0 }

// HooksFor returns the hooks of a call, with their files beneath dir. It changes nothing.
func HooksFor(c Call, dir string) Hooks {
	all := Hooks{Files: map[string]string{}}
	inShell := BindingsInShell(c.Env, c.Args)
	for _, agent := range hookedAgents {
		b, _ := BindingFor(agent.name)
		start, isCommand := b.find(c)
		call := c
		if isCommand {
			call.line = b.parseLine(c.Args, start)
		}
		mayBeStarted := isCommand || c.Provider == b.Name || slices.ContainsFunc(inShell, func(other Binding) bool { return other.Name == b.Name })
		takesArguments := isCommand && start.isCertain && !call.line.surelyHas("--help", "-h", "--version", "-v", "-V")
		if !mayBeStarted || agent.needsArguments && !takesArguments {
			continue
		}
		h, obstacle := agent.supply(call, dir+"/"+agent.name)
		if obstacle != "" && isCommand {
			all.Notices = append(all.Notices, fmt.Sprintf("%s gets no hooks, so its steps have no labels and your edits count as the run's: %s", b.Name, obstacle))
		}
		all.Insert, all.Variables = append(all.Insert, h.Insert...), append(all.Variables, h.Variables...)
		maps.Copy(all.Files, h.Files)
		all.IsAgent = all.IsAgent || isCommand && !h.IsEmpty()
	}
	return all
}

// pluginFiles returns a plugin in claude's format, which copilot reads too.
func pluginFiles(dir string, events []hookEvent) map[string]string {
	type object = map[string]any
	hooks := object{}
	for _, event := range events {
		hooks[event.name] = []object{{"hooks": []object{{"type": "command", "command": event.command(), "timeout": hookSeconds}}}}
	}
	text, _ := json.Marshal(object{"hooks": hooks}) // strings and numbers always marshal
	return map[string]string{
		dir + "/.claude-plugin/plugin.json": `{"name": "contain-steps", "description": "Saves a step for contain undo"}`,
		dir + "/hooks/hooks.json":           string(text),
	}
}
