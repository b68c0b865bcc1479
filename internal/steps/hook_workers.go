package steps

import (
	"maps"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/store"
)

// A worker is a session's own turn, one of its subagents, or all its background tasks together.
type worker struct {
	session, subagent string
	isBackground      bool
}

// workers tells from the hooks' reports when an agent is idle. Undo leaves what
// changes from then on, so in any doubt the agent is still at work.
type workers struct {
	isAgent bool            // the run's command is
	process string          // of that agent
	isBusy  map[worker]bool // has each worker that was ever seen to begin

	turn     hookCall // the last call of the turn that is going on, if one is
	turnSeen time.Time
}

func (w *workers) isIdle() bool {
	for _, isBusy := range w.isBusy {
		if isBusy {
			return false
		}
	}
	return true
}

// note returns the cause of the save that a call asks for, if it does.
func (w *workers) note(call hookCall) (cause store.Cause, isDue bool) {
	if call.Moment == catalog.AtPrompt && (w.isIdle() || !w.isAgent) {
		w.process = call.Process
	}
	if w.process != "" && call.Process != w.process {
		// An agent that the agent has started inherits the hooks. Its whole turn is one command of the outer's.
		return store.Command, call.Moment == catalog.AtTool
	}
	if w.isBusy == nil {
		w.isBusy = map[worker]bool{}
	}
	who := worker{session: call.Session, subagent: call.Subagent}
	if call.KnowsBackground && (call.Background || call.Subagent == "") {
		if !call.Background { // so its subagents have ended, also any that were interrupted
			maps.DeleteFunc(w.isBusy, func(other worker, _ bool) bool { return other.session == call.Session && other.subagent != "" })
		}
		w.isBusy[worker{session: call.Session, isBackground: true}] = call.Background
	}
	if call.Subagent == "" {
		if w.turn, w.turnSeen = call, time.Now(); call.Moment == catalog.AtStop {
			w.turn = hookCall{}
		}
	}
	_, isKnown := w.isBusy[who]
	switch call.Moment {
	case catalog.AtPrompt:
		w.isBusy[who] = true
		return store.Prompt, true
	case catalog.AtSubagentStart:
		w.isBusy[who] = true
	case catalog.AtTool:
		if isKnown || call.Subagent != "" { // no stop would come for any other
			w.isBusy[who] = true
		}
		return store.Command, true
	case catalog.AtStop:
		// copilot names another session for a subagent from one hook to the next.
		maps.DeleteFunc(w.isBusy, func(other worker, _ bool) bool { return other.subagent != "" && other.subagent == call.Subagent })
		w.isBusy[who] = false
		return store.Idle, w.isIdle()
	}
	return "", false
}
