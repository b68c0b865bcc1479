package main

import (
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	const begins, good = "pass 0 begins\n", "--- PASS: TestA (0.00s)\n"
	for _, c := range []struct{ name, console, problem string }{
		{"success", begins + good + "pass 0 ends with 0", ""},
		{"no boot", "Kernel panic", "did not finish"},
		{"a hang", begins + good, "did not finish"},
		{"a failure", begins + good + "pass 0 ends with 1", "exit status 1"},
		{"no tests", begins + "PASS\npass 0 ends with 0", "no test passed"},
		{"a skip", begins + good + "    --- SKIP: TestA/b (0.00s)\npass 0 ends with 0", "skipped TestA/b"},
	} {
		_, err := judge([]pass{suite(0)}, c.console)
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.problem)
		}
	}
}

func TestUnknownGuest(t *testing.T) {
	if _, err := choose([]string{"6.1", "2.6"}); err == nil || !strings.Contains(err.Error(), `"2.6"`) {
		t.Errorf("got %v", err)
	}
}
