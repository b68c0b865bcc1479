package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/fspath"
)

// A Checkout names a directory by what it is. It stays the same if the directory is
// renamed, and one that takes its place has another.
type Checkout string

func tag(text string) Checkout {
	sum := sha256.Sum256([]byte(text))
	return Checkout(fmt.Sprintf("%x", sum[:8]))
}

// A note is what the store knows of a directory, besides its runs.
type note struct {
	// SameAs is set if the directory was rebuilt, or declared to be that checkout.
	SameAs  Checkout `json:"same_as,omitempty"`
	Answers Answers  `json:"answers,omitzero"`
}

// Answers are what the user chose for large paths, which are relative to the checkout
// if they lie in it. They hold for as long as the configured budget stays the same.
type Answers struct {
	Budget   int64  `json:"budget,omitempty"`
	ReadOnly []Text `json:"read_only,omitempty"`
	NotSaved []Text `json:"not_saved,omitempty"`
}

func notePath(c Checkout) string { return filepath.Join(checkoutsDir, string(c)+recordSuffix) }

func (s *Store) note(c Checkout) (n note) {
	_ = json.Unmarshal(fspath.Peek(filepath.Join(s.dir, notePath(c))), &n) // most have none
	return n
}

func (s *Store) putNote(c Checkout, n note) error {
	err := os.MkdirAll(filepath.Join(s.dir, checkoutsDir), 0o700)
	if err != nil {
		return err
	}
	return s.publishJSON(notePath(c), n)
}

func identify(dir string) Checkout {
	identity, stat, err := nofollow.Identify(dir)
	if err != nil || stat.Type != nofollow.Directory {
		return ""
	}
	return tag(identity)
}

// CheckoutAt returns the checkout that is at a resolved path now, or "" if no directory is.
func (s *Store) CheckoutAt(dir string) Checkout {
	own := identify(dir)
	return cmp.Or(s.note(own).SameAs, own)
}

// Adopt has the directory at a path count as a checkout from now on.
func (s *Store) Adopt(dir string, c Checkout) error {
	if s.CheckoutAt(dir) == c {
		return nil
	}
	return s.putNote(identify(dir), note{SameAs: c})
}

// Answers returns those that hold for a checkout under a configured budget.
func (s *Store) Answers(c Checkout, budget int64) Answers {
	if answers := s.note(c).Answers; answers.Budget == budget {
		return answers
	}
	return Answers{Budget: budget}
}

// Remember keeps answers for the next run.
func (s *Store) Remember(c Checkout, answers Answers) error {
	return s.putNote(c, note{Answers: answers})
}

// Beside returns the directories next to a path, among which a renamed one is most often found.
func Beside(path string) (dirs []string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // that may be gone too
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return dirs
}
