package ralphint

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

type writes []string

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, string(p))
	return len(p), nil
}

func TestEventsKeepTheirFormatAndTakeOneWriteEach(t *testing.T) {
	fixture, err := os.ReadFile("testdata/events-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var got writes
	sink := JSONLines(&got)
	for line := range bytes.Lines(fixture) {
		var old Event
		if err := json.Unmarshal(line, &old); err != nil {
			t.Fatal(err)
		}
		e := NewEvent(old.Kind, old.Scope, old.Payload)
		e.Time = old.Time
		if err := sink(e); err != nil {
			t.Fatal(err)
		}
	}
	if want := slices.Collect(strings.Lines(string(fixture))); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
