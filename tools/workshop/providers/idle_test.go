//go:build providers && linux

package providers

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAnInterruptedAgentIsIdle(t *testing.T) {
	each(t, hookedTUIs, func(u *turn) {
		t := u.openUnderDev()
		u.scriptTask("echo 1 | tee began; tail -f began")
		t.submit("Watch the log")
		t.await("the command", func() bool { return readAll(filepath.Join(u.root, "began")) != "" })
		t.await("the agent to be idle", func() bool {
			t.tmux("send-keys", "Escape") // some want it twice
			return eventually(time.Second, func() bool { return u.idleSaves() > 0 })
		})
	})
}

func TestAnAgentIsNotIdleWhileItsSubagentWorks(t *testing.T) {
	const prompt, brief = "Delegate this", "Wait for the signal"
	calls := map[string]struct {
		tool string
		args object
	}{
		"claude":   {"Agent", object{"subagent_type": "general-purpose", "run_in_background": true}},
		"copilot":  {"task", object{"agent_type": "general-purpose", "name": "helper", "mode": "background"}},
		"opencode": {"task", object{"subagent_type": "general"}},
	}
	each(t, []cli{claudeTUI, copilotTUI, opencodeTUI}, func(u *turn) {
		t := u.openUnderDev()
		call, signal := calls[u.cli.name], filepath.Join(u.home, "signal")
		call.args["prompt"], call.args["description"] = brief, "Help"
		u.scriptTask("until test -e " + signal + "; do sleep 0.2; done; touch late")
		subagent := u.task
		u.task = &task{marker: brief, args: call.args, tool: call.tool, prompt: prompt, subagent: subagent}
		u.model.task.Store(u.task)

		t.submit(prompt)
		isWaitedFor := u.cli.name == "opencode"
		t.await("the subagent to work alone", func() bool { return subagent.started.Load() && (isWaitedFor || u.task.finished.Load()) })
		if eventually(3*time.Second, func() bool { return u.idleSaves() > 0 }) {
			u.Error("the agent counts as idle")
		}
		u.write(signal, "")
		t.await("the agent to be idle", func() bool { return subagent.finished.Load() && u.idleSaves() > 0 })
		if steps := u.typeInShell("contain changes --steps"); !strings.Contains(steps, "1 added") || strings.Contains(steps, "yours") || strings.Contains(steps, "prompt 2") {
			u.Error("the subagent's work is not part of the prompt's")
		}
	})
}
