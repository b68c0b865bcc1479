package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// A Record describes one run, or one undo.
type Record struct {
	ID       string   `json:"id"`
	Checkout Checkout `json:"checkout"`
	Command  []Text   `json:"command"`
	Scope

	Started time.Time `json:"started"`
	Before  pack.Hash `json:"before"`

	Ended time.Time `json:"ended,omitzero"`
	After pack.Hash `json:"after,omitzero"`
	// CutShort is set if the end was not recorded in time, and After was taken
	// later. For an undo, it is also set if some step failed.
	CutShort bool   `json:"cut_short,omitempty"`
	Counts   Counts `json:"counts,omitzero"`
	// Steps is how many the run has in its saves. They may add up to no change.
	Steps int `json:"steps,omitempty"`

	// IsAgent is set if the command tells through hooks when it is at work.
	IsAgent bool `json:"is_agent,omitempty"`
	// IsBare is set for a checkpoint with no run, from contain save. It never ends.
	IsBare bool `json:"is_bare,omitempty"`

	// Undoes is the ID of the run that this undo put back.
	Undoes string `json:"undoes,omitempty"`
	// Rebuilds is set for an undo that found the checkout gone.
	Rebuilds bool `json:"rebuilds,omitempty"`
	// Partial is set for an undo of some paths or steps only.
	Partial bool `json:"partial,omitempty"`
	// UndoneSteps are those of the run that it took back.
	UndoneSteps []int `json:"undone_steps,omitempty"`
}

// A Scope is what a run's snapshots cover.
type Scope struct {
	Root      Text        `json:"root"`
	GitDir    Text        `json:"git_dir,omitempty"`
	CommonDir Text        `json:"common_dir,omitempty"`
	Granted   []Text      `json:"granted,omitempty"`
	States    []State     `json:"states,omitempty"`
	RunsLater []StateFile `json:"runs_later,omitempty"`
	Excluded  []Text      `json:"excluded,omitempty"`
	// Budget is the size that the store was to stay within, if that was configured.
	Budget int64 `json:"budget,omitempty"`
}

// A State is where a provider or another program keeps its own records.
type State struct {
	Path     Text   `json:"path"`
	Provider string `json:"provider,omitempty"`
}

// A StateFile is a file or directory of the provider's that runs later.
type StateFile struct {
	Path Text     `json:"path"`
	Keys []string `json:"keys,omitempty"`
	What string   `json:"what"`
}

// Counts is how many files and refs a run changed.
type Counts struct {
	Added    int `json:"added"`
	Modified int `json:"modified"`
	Deleted  int `json:"deleted"`
	Refs     int `json:"refs"`
}

// HasEnd reports whether After has been taken.
func (r *Record) HasEnd() bool { return !r.Ended.IsZero() }

// ChangedNothing reports whether the run is known to have changed nothing.
func (r *Record) ChangedNothing() bool { return r.HasEnd() && r.Counts == Counts{} && r.Steps == 0 }

// name sorts by time, and lets a checkout's records be found without reading any.
func (r *Record) name() string {
	return fmt.Sprintf("%020d-%s-%s", r.Started.UnixNano(), r.Checkout, r.ID)
}

// parseName returns what a record's name says.
func parseName(name string) (started time.Time, checkout Checkout, id string) {
	parts := append(strings.SplitN(name, "-", 3), "", "")
	nanoseconds, _ := strconv.ParseInt(parts[0], 10, 64) // any other file counts as old
	return time.Unix(0, nanoseconds), Checkout(parts[1]), parts[2]
}

// Snapshots returns the record's, newest first.
func (r *Record) Snapshots() []snapshot.Entry {
	if r.HasEnd() {
		return []snapshot.Entry{snapshot.Top(r.After), snapshot.Top(r.Before)}
	}
	return []snapshot.Entry{snapshot.Top(r.Before)}
}

// Text is a string that may hold any bytes. JSON would replace those that are
// not UTF-8, so it is stored with Go's backslash escapes.
type Text string

// MarshalText escapes the text.
func (t Text) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(t))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText reads what MarshalText wrote.
func (t *Text) UnmarshalText(escaped []byte) error {
	text, err := strconv.Unquote(`"` + string(escaped) + `"`)
	*t = Text(text)
	return err
}

// Texts converts a list.
func Texts(list []string) (texts []Text) {
	for _, s := range list {
		texts = append(texts, Text(s))
	}
	return texts
}

// Strings undoes [Texts].
func Strings(texts []Text) (list []string) {
	for _, text := range texts {
		list = append(list, string(text))
	}
	return list
}
