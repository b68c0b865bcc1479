package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/store"
)

type runJSON struct {
	ID      string           `json:"id"`
	Root    string           `json:"root"`
	Command []string         `json:"command"`
	State   checkpoint.State `json:"state"`
	Started time.Time        `json:"started"`
	Ended   time.Time        `json:"ended,omitzero"`
	Undoes  string           `json:"undoes,omitempty"`
	Counts  store.Counts     `json:"counts"`
}

type changesJSON struct {
	runJSON
	Files     []fileJSON `json:"files"`
	Refs      []refJSON  `json:"refs"`
	RunsLater []fileJSON `json:"runs_later"`
	NotSaved  []fileJSON `json:"not_saved"`
}

type fileJSON struct {
	Path      string      `json:"path"`
	Change    change.Kind `json:"change,omitempty"`
	Directory bool        `json:"directory,omitempty"`
	Note      string      `json:"note,omitempty"`
	Keys      []string    `json:"keys,omitempty"`
	Diff      string      `json:"diff,omitempty"`
}

type refJSON struct {
	GitDir        string `json:"git_dir"`
	Name          string `json:"name"`
	Old           string `json:"old"`
	New           string `json:"new"`
	OtherWorktree bool   `json:"other_worktree,omitempty"`
}

func (h *history) describeRun(run *store.Record) runJSON {
	view := runJSON{
		ID: run.ID, Root: string(run.Root), Command: []string{}, State: h.State(run),
		Started: run.Started, Ended: run.Ended, Undoes: run.Undoes, Counts: run.Counts,
	}
	for _, word := range run.Command {
		view.Command = append(view.Command, string(word))
	}
	return view
}

func (h *history) printRunsJSON(runs []*store.Record) error {
	views := []runJSON{}
	for _, run := range runs {
		views = append(views, h.describeRun(run))
	}
	return printEscapedJSON(views)
}

func (h *history) printChangesJSON(run *store.Record, report checkpoint.Report, withDiffs bool) error {
	view := changesJSON{runJSON: h.describeRun(run), Files: []fileJSON{}, Refs: []refJSON{}, RunsLater: []fileJSON{}, NotSaved: []fileJSON{}}
	view.Counts = report.Counts
	for _, file := range report.Files {
		entry := fileJSON{Path: file.Path, Change: file.Kind(), Directory: file.IsDir(), Note: file.Note}
		if withDiffs {
			hunks, _, err := h.Diff(file)
			if err != nil {
				return err
			}
			entry.Diff = hunks
		}
		view.Files = append(view.Files, entry)
	}
	for _, ref := range report.Refs {
		view.Refs = append(view.Refs, refJSON{GitDir: ref.GitDir, Name: ref.Name, Old: ref.Old, New: ref.New, OtherWorktree: ref.Sibling})
	}
	for _, alarm := range report.RunsLater {
		view.RunsLater = append(view.RunsLater, fileJSON{Path: alarm.Path, Change: alarm.Kind, Note: alarm.What, Keys: alarm.Keys})
	}
	for _, file := range report.NotSaved {
		view.NotSaved = append(view.NotSaved, fileJSON{Path: file.Path, Directory: file.IsDir(), Note: file.Note})
	}
	return printEscapedJSON(view)
}

// printEscapedJSON is printJSON for text that a command chose. JSON may hold
// some characters as they are that would steer a terminal.
func printEscapedJSON(v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	var escaped strings.Builder
	for _, r := range string(data) {
		if strconv.IsPrint(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return printJSON(json.RawMessage(escaped.String()))
}
