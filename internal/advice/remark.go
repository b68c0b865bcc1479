package advice

import (
	"strings"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/term"
)

// RemarkOn returns what to know before granting a resolved path, or "".
func (a *Advisor) RemarkOn(grant string) string {
	if grant == "" {
		return ""
	}
	if provider := a.states.of(grant); provider != "" {
		return "this is " + provider + "'s state, which --provider " + provider + " grants"
	}
	if risk := a.layout.RiskOf(grant); risk != "" {
		return "take care: " + string(risk)
	}
	if a.layout.IsShared(grant) {
		return "take care: every program keeps files here, so prefer one directory in it"
	}
	if strings.HasSuffix(grant, "/.git") || strings.HasSuffix(grant, "/.git/config") || strings.Contains(grant+"/", "/.git/hooks/") {
		return "take care: git later runs this repository's hooks and config unconfined"
	}
	if top := gitdir.TopLevel(grant); top != "" && !fspath.Within(top, a.layout.Home) {
		return "take care: this belongs to another checkout, " + term.Quote(top)
	}
	return ""
}
