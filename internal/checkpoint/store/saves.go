package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

const savesSuffix = ".saves"

// A Cause says why a run was saved.
type Cause string

// The causes. Their words are part of the stored format.
const (
	Quiet   Cause = "quiet"   // the tree had changed
	Prompt  Cause = "prompt"  // the agent is about to work on the prompt in Text
	Command Cause = "command" // it is about to run the command in Text
	Idle    Cause = "idle"    // it has ended its turn
	Asked   Cause = "asked"   // by contain save, whose message is in Text
	Undoing Cause = "undoing" // some steps are about to be undone
	Undone  Cause = "undone"  // they have been
	End     Cause = "end"     // the command has ended
	Late    Cause = "late"    // the run was found killed
)

// A Save is a snapshot between the start of a run and its end.
type Save struct {
	Time  time.Time `json:"time"`
	Root  Text      `json:"root"` // where the checkout was
	Tree  pack.Hash `json:"tree"`
	Cause Cause     `json:"cause"`
	Text  Text      `json:"text,omitempty"`
	// Counts is what has changed since the save before. If anything has, this save
	// ends a step. Steps counts those up to here, so it is that step's number.
	Counts Counts `json:"counts,omitzero"`
	Steps  int    `json:"steps"`
	// Undoes are the steps that an undo took back.
	Undoes []int `json:"undoes,omitempty"`
}

// IsStep reports whether the save ends a step.
func (s Save) IsStep() bool { return s.Counts != Counts{} }

// Saves returns those of a run, oldest first. A line that was cut short is no save.
func (s *Store) Saves(r *Record) ([]Save, error) {
	saves, _, err := readSaves(s.runPath(r.name() + savesSuffix))
	return saves, err
}

// readSaves also returns the offset at which the last whole line ends.
func readSaves(path string) (saves []Save, end int, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	end = bytes.LastIndexByte(data, '\n') + 1
	for line := range bytes.Lines(data[:end]) {
		var save Save
		if json.Unmarshal(line, &save) != nil {
			return saves, end, fmt.Errorf("%w: line %d of %q is no save", pack.ErrDamaged, len(saves)+1, path)
		}
		saves = append(saves, save)
	}
	return saves, end, err
}

// HasSaves reports whether anybody has begun a log for a run.
func (s *Store) HasSaves(r *Record) bool { return !fspath.IsMissing(s.runPath(r.name() + savesSuffix)) }

// A Log is the saves of a run, locked so that one process at a time adds to them.
type Log struct {
	Saves []Save
	lock  *Lock
	path  string
	end   int // of its last whole line
}

// OpenLog waits for the lock. The caller must call Close.
func (s *Store) OpenLog(ctx context.Context, r *Record) (*Log, error) {
	path := s.runPath(r.name() + savesSuffix)
	lock, err := waitForLock(ctx, path, exclusive)
	if err != nil {
		return nil, err
	}
	saves, end, err := readSaves(path)
	if err == nil {
		err = s.Reader.Packs.Refresh() // whoever had the lock may have stored more
	}
	if err != nil {
		lock.Release()
		return nil, err
	}
	return &Log{Saves: saves, lock: lock, path: path, end: end}, nil
}

// Close releases the lock.
func (l *Log) Close() { l.lock.Release() }

// Add appends a save, whose snapshot is stored.
func (l *Log) Add(save Save) error {
	line, err := json.Marshal(save)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	// What a full disk or a kill left of a line is written over.
	if err = file.Truncate(int64(l.end)); err == nil {
		_, err = file.WriteAt(append(line, '\n'), int64(l.end))
	}
	if err = errors.Join(err, file.Close()); err == nil {
		l.Saves, l.end = append(l.Saves, save), l.end+len(line)+1
	}
	return err
}

// ReplaceSaves gives a run that has ended fewer saves.
func (s *Store) ReplaceSaves(r *Record, saves []Save) error {
	var data bytes.Buffer
	for _, save := range saves {
		if err := json.NewEncoder(&data).Encode(save); err != nil {
			return err
		}
	}
	return s.publish(filepath.Join(runsDir, r.name()+savesSuffix), data.Bytes())
}

// TreeOf returns the snapshot of a save, with the checkout where the record has it.
func (s *Store) TreeOf(r *Record, save Save) snapshot.Entry {
	return s.Reader.Renamed(snapshot.Top(save.Tree), string(save.Root), string(r.Root))
}

// MergeSmallPacks keeps a long run from slowing down under the many packs of its
// saves. If another process has the store open, it does nothing. The store is closed.
func (s *Store) MergeSmallPacks() error {
	isDue := s.Reader.Packs.HasManySmall()
	s.Close()
	if !isDue {
		return nil
	}
	return s.ifAlone(func() error {
		packs, err := pack.Open(filepath.Join(s.dir, packsDir))
		if err != nil {
			return err
		}
		defer packs.Close()
		return packs.MergeSmall(filepath.Join(s.dir, tempDir))
	})
}
