package ralphint

import (
	"strings"
	"testing"
)

func TestOptionsThatCannotHaveBeenMeantGetANotice(t *testing.T) {
	w := containedWorld(t)
	for _, c := range []struct {
		dir     string
		options Options
		want    string
	}{
		{w.root, Options{}, ""},
		{w.root, Options{Binding: Binding{Name: "codex"}}, ""},
		{w.root, Options{Presets: []Preset{PresetGo}}, "not contained"},
		{w.root, Options{Profile: ProfileDev}, "not contained"},
		{w.root, Options{ContainmentRoot: w.root}, ""},
		{w.out, Options{ContainmentRoot: w.root}, "outside the root"},
		{w.out, Options{ContainmentRoot: w.root, ContainmentWritePaths: []string{w.out}}, ""},
		{w.root, Options{ContainmentRoot: w.root, Binding: Binding{Name: "cluade"}}, `did you mean "claude"`},
		{w.root, Options{ContainmentRoot: w.root, Binding: Binding{Name: "mytool"}}, ""},
	} {
		got := ""
		cmd := w.sh("true")
		if c.options.Binding.Name == "cluade" {
			cmd.Args[0] = "claude"
		}
		cmd.Dir, c.options.OnNotice = c.dir, func(notice string) { got += notice }
		w.must(w.run(cmd, c.options))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAHomeInTheRootIsNamedAsTheCause(t *testing.T) {
	w := newWorld(t)
	if _, err := NewPlan(w.sh("", "HOME=$R/home"), Options{ContainmentRoot: w.root}); err == nil || !strings.Contains(err.Error(), "HOME is") {
		t.Errorf("got %v", err)
	}
}

func TestRefusalsReachEventsOnlyWhenAskedFor(t *testing.T) {
	w := containedWorld(t)
	for _, record := range []bool{false, true} {
		var events []Event
		sink := func(e Event) error {
			if e.Kind != EventRunEnded {
				events = append(events, e)
			}
			return nil
		}
		o := Options{ContainmentRoot: w.root, Events: sink, Scope: Scope{TaskID: "7"}, RecordRefusals: record}
		w.must(w.run(w.sh("mkdir ~/.npm; mkdir ~/.npm; true"), o))
		w.wantEmpty(w.home)
		if !record && len(events) > 0 {
			t.Errorf("got %+v unasked", events)
		}
		if !record {
			continue
		}
		if len(events) != 1 || events[0].Kind != EventWriteRefused || events[0].TaskID != "7" ||
			events[0].Payload.Count != 2 || events[0].Payload.Fix.Preset != PresetNpm {
			t.Errorf("got %+v", events)
		}
	}
}
