package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	scriptedAgentArg = "--scripted-agent"
	toolCalls        = 20
	modelsPause      = time.Second // before each call; a real model takes longer
)

// agentTurn times a whole command, with its launch, its checkpoint and its last save.
// The agent is this program under claude's name, so that it is given claude's hooks.
func (l *lab) agentTurn() []result {
	c := l.newCheckpointed(manyFiles)
	defer c.remove()
	agent := filepath.Join(l.dir(c.top, "bin"), "claude")
	bare.time(l.command(c.root, "cp", must(os.Executable()), agent))
	turns := func(pause time.Duration) []trial {
		return []trial{
			func() time.Duration {
				return bare.time(c.contain("dev", "--", agent, scriptedAgentArg, pause.String()))
			},
			l.launch(bare, c.root, agent, scriptedAgentArg, pause.String()),
		}
	}
	turns(0)[0]() // fills the store
	if steps := must(c.contain("changes", "--steps").Output()); strings.Count(string(steps), "date ") != toolCalls/2 {
		panic("the hooks did not label each step:\n" + string(steps))
	}
	paused, unpaused := race(3, turns(modelsPause)...), race(7, turns(0)...)
	return []result{
		ratio("A turn of 20 tool calls a second apart, in 10,000 files: `contain dev` with steps, to bare", paused[0], paused[1], 1.01),
		{
			measure: "What that adds to each call with no pause, launch included", unit: " ms",
			value: (unpaused[0] - unpaused[1]).Seconds() * 1000 / toolCalls, detail: short(unpaused[0]) + " against " + short(unpaused[1]),
		},
	}
}

// scriptedAgent runs shell commands, of which every other changes a file, and its hooks as claude would.
func scriptedAgent(pause time.Duration) {
	var plugin struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if dir := os.Getenv("CLAUDE_CODE_PLUGIN_DIRS"); dir != "" {
		check(json.Unmarshal(must(os.ReadFile(dir+"/hooks/hooks.json")), &plugin))
	}
	shell := func(command, input string) {
		cmd := exec.Command("sh", "-c", command)
		cmd.Stdin = strings.NewReader(input)
		check(cmd.Run())
	}
	hook := func(event, input string) {
		for _, group := range plugin.Hooks[event] {
			shell(group.Hooks[0].Command, input)
		}
	}
	hook("UserPromptSubmit", `{"prompt": "Do the task."}`)
	for i := range toolCalls {
		command := []string{"grep -r text d0", fmt.Sprint("date +%N >>d0/f", i)}[i%2]
		time.Sleep(pause)
		hook("PreToolUse", fmt.Sprintf(`{"tool_name": "Bash", "tool_input": {"command": %q}}`, command))
		shell(command, "")
	}
	time.Sleep(pause)
	hook("Stop", "{}")
}
