package darwin

import (
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

// event is a line of "log show --style ndjson", which escapes slashes.
func event(message string) string {
	text, _ := json.Marshal(message)
	return `{"messageType":"Error","processID":0,"eventMessage":` + strings.ReplaceAll(string(text), "/", `\/`) + "}\n"
}

func parse(t *testing.T, log string) (found []core.Refusal) {
	t.Helper()
	if err := parseLog(strings.NewReader(log), "TAG", func(r core.Refusal) { found = append(found, r) }); err != nil {
		t.Fatal(err)
	}
	return found
}

// The shapes follow public reports of the log. None was captured from a Mac for this test.
func TestLogMessages(t *testing.T) {
	for _, tc := range []struct {
		message string
		op      core.Op
		path    string
		process string
		count   int
	}{
		{"Sandbox: touch(7) deny(1) file-write-create /Users/me/f\nTAG", core.OpCreate, "/Users/me/f", "touch", 1},
		{"Sandbox: rm(7) deny(1) file-write-unlink /a b TAG", core.OpRemove, "/a b", "rm", 1},
		{"Sandbox: sh(7) deny file-write-data /f\nTAG\n", core.OpWrite, "/f", "sh", 1},
		{"1 duplicate report for Sandbox: chmod(7) deny(1) file-write-mode /f\nTAG", core.OpChmod, "/f", "chmod", 1},
		{"41 duplicate reports for Sandbox: cp(7) deny(1) file-write-xattr /f\nTAG", core.OpXattr, "/f", "cp", 41},
		{"Sandbox: Helper (GPU)(7) deny(1) file-write-times /f\nTAG", core.OpTimes, "/f", "Helper (GPU)", 1},
		{"Sandbox: ln(7) deny(1) file-link /f\nTAG", core.OpLink, "/f", "ln", 1},
		{"Sandbox: x(7) deny(1) file-mount /Volumes/v\nTAG", core.OpMount, "/Volumes/v", "x", 1},
		{"Sandbox: x(7) deny(1) file-write-data /a\nb(9) deny(1) c\x1b \nTAG", core.OpWrite, "/a\nb(9) deny(1) c\x1b ", "x", 1},
		{"Sandbox: defaults(7) deny(1) user-preference-write com.example\nTAG", core.OpWrite, "", "defaults", 1},
		{"Sandbox: x(7) deny(1) system-fcntl\nTAG", core.OpWrite, "", "x", 1},

		{message: "Sandbox: x(7) deny(1) file-write-data /f\nOTHER"},
		{message: "Sandbox: x(7) deny(1) file-write-data /TAG/f"},
		{message: "Sandbox: x(7) allow file-write-data /f\nTAG"},
		{message: "System Policy: x(7) deny(1) file-write-create /f\nTAG"},
		{message: "log run noninteractively, args: show --predicate TAG"},
		{message: "TAG"},
		{message: ""},
	} {
		want := slices.Repeat([]core.Refusal{{Op: tc.op, Path: tc.path, PID: 7, Process: tc.process}}, tc.count)
		if got := parse(t, event(tc.message)); !slices.Equal(got, want) {
			t.Errorf("%q: %+v; want %+v", tc.message, got, want)
		}
	}
}

const refusal = "Sandbox: x(7) deny(1) file-write-data /f\nTAG"

func TestLogNoiseIsSkipped(t *testing.T) {
	log := "Filtering the log data using \"TAG\"\n\n" + event(refusal) + event(strings.Repeat("x", 3*maxLogLine)+refusal) +
		`{"eventMessage":3}` + "\n{\"event\n" + event(refusal) + `{"count":2,"finished":1}`
	if got := parse(t, log); len(got) != 2 {
		t.Errorf("got %+v; want 2 refusals", got)
	}
}

func TestLogOfAMillionRefusalsIsNotKept(t *testing.T) {
	block := strings.Repeat(event("100 duplicate reports for "+refusal), 10) + strings.Repeat("x", maxLogLine) + "\n"
	var blocks []io.Reader
	for range 1000 {
		blocks = append(blocks, strings.NewReader(block))
	}
	var count int
	var stats runtime.MemStats
	err := parseLog(io.MultiReader(blocks...), "TAG", func(core.Refusal) {
		if count++; count == 1e6 {
			runtime.GC()
			runtime.ReadMemStats(&stats)
		}
	})
	if err != nil || count != 1e6 || stats.HeapAlloc > 8<<20 {
		t.Errorf("%d refusals, %d live bytes at the last, error %v", count, stats.HeapAlloc, err)
	}
}
