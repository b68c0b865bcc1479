package explain

import (
	"strconv"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/event"
)

func TestAMillionRefusalsStayBoundedAndAreAllCounted(t *testing.T) {
	const total = 1_000_000
	var tally advice.Tally
	for i := range total {
		path := "/srv/" + strconv.Itoa(i%(total/2))
		tally.Add(advice.Refusal{Refusal: core.Refusal{Op: core.OpChmod, Path: path, PID: i}, Fix: advice.Fix{Grant: path}})
	}
	report := tally.Take()
	if len(report.Groups) != advice.MaxGroups || report.Groups[0].Count != 2 || report.Total() != total {
		t.Errorf("%d groups, the first %+v, total %d", len(report.Groups), report.Groups[0], report.Total())
	}

	var text strings.Builder
	Print(&text, report, false, false)
	if want := "and " + strconv.Itoa(total-2*maxFixes) + " more"; !strings.Contains(text.String(), want) {
		t.Errorf("no %q in:\n%s", want, &text)
	}
	recorded := 0
	for _, payload := range event.Refusals(report) {
		recorded += payload.Count
	}
	if recorded != total || tally.Take().Total() != 0 {
		t.Errorf("events count %d refusals, or Take left some", recorded)
	}
}

func TestARecursiveChangeGetsOneFix(t *testing.T) {
	var tally advice.Tally
	for _, path := range []string{"/srv/a/b/f", "/srv/a/b", "/srv/a", "/srv/ab"} {
		tally.Add(advice.Refusal{Refusal: core.Refusal{Op: core.OpChmod, Path: path, Process: "p"}, Fix: advice.Fix{Grant: path}})
	}
	var text strings.Builder
	Print(&text, tally.Take(), false, false)
	if got := text.String(); strings.Count(got, "chmod") != 4 || strings.Count(got, "--write") != 2 {
		t.Errorf("want four changes and two fixes, got:\n%s", got)
	}
}
