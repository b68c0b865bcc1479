package store

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
)

// A Record describes one run, or one undo.
type Record struct {
	ID        string      `json:"id"`
	Root      Text        `json:"root"`
	GitDir    Text        `json:"git_dir,omitempty"`
	CommonDir Text        `json:"common_dir,omitempty"`
	RunsLater []StateFile `json:"runs_later,omitempty"`
	Command   []Text      `json:"command"`

	Started time.Time `json:"started"`
	Before  pack.Hash `json:"before"`

	Ended time.Time `json:"ended,omitzero"`
	After pack.Hash `json:"after,omitzero"`
	// CutShort is set if the end was not recorded in time, and After was taken
	// later. For an undo, it is also set if some step failed.
	CutShort bool   `json:"cut_short,omitempty"`
	Counts   Counts `json:"counts,omitzero"`

	// Undoes is the ID of the run that this undo put back.
	Undoes string `json:"undoes,omitempty"`
	// Rebuilds is set for an undo that found the checkout gone.
	Rebuilds bool `json:"rebuilds,omitempty"`
	// Partial is set for an undo of some paths only.
	Partial bool `json:"partial,omitempty"`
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
func (r *Record) ChangedNothing() bool { return r.HasEnd() && r.Counts == Counts{} }

// name sorts by time, and lets a checkout's records be found without reading any.
func (r *Record) name() string {
	return fmt.Sprintf("%020d-%s-%s", r.Started.UnixNano(), rootTag(string(r.Root)), r.ID)
}

func rootTag(root string) string {
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("%x", sum[:8])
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
