package why

import (
	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/plan"
)

const isClosed = "it is the socket of a server outside the run"

// socketForPlan answers whether a run that has not started could connect to a socket.
func socketForPlan(path string, p plan.Plan, support core.Support) Answer {
	a := Answer{Path: path, isSocket: true}
	if reason := plan.WhyReachable(p.Policy, support, path); reason != "" {
		return a.allowed(reason)
	}
	return a.closed(p.Env, p.Policy)
}

// socketInsideRun asks the kernel. isSocket is false if path is something else.
func socketInsideRun(path string, p core.Policy, e environ.Env) (a Answer, isSocket bool) {
	a = Answer{Path: path, isSocket: true}
	if !catalog.IsSocket(path) {
		return a, false
	}
	if mayConnect(path) {
		return a.allowed("contain does not refuse it"), true
	}
	return a.closed(e, p), true
}

func (a Answer) closed(e environ.Env, p core.Policy) Answer {
	a.root = p.Root()
	a.Reason, a.fix = isClosed, advice.New(e, p).Fix(core.Refusal{Op: core.OpConnect, Path: a.Path})
	return a
}
