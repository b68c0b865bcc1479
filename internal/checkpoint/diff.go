package checkpoint

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// maxDiffed is the size of the largest file whose lines are compared.
const maxDiffed = 8 << 20

// Diff returns the hunks of a unified diff for a changed file, or else the
// reason why it has none. Both are empty if only its mode changed. The hunks
// are the file's own bytes, and are not safe to print.
func (h *History) Diff(file change.File) (hunks, whyNot string, err error) {
	if file.Before.IsFile() && file.After.IsFile() && file.Before.Hash == file.After.Hash {
		return "", "", nil
	}
	var texts [2]string
	for i, e := range []snapshot.Entry{file.Before, file.After} {
		switch {
		case e.Type == nofollow.Symlink:
			texts[i] = "a symlink to " + e.Target + "\n"
		case e.Type == nofollow.Regular && !e.IsFile():
			return "", "not saved", nil
		case e.Size > maxDiffed:
			return "", fmt.Sprintf("larger than %d MiB", maxDiffed>>20), nil
		case e.IsFile():
			data, err := h.store.Reader.ReadFile(file.Path, e)
			if nofollow.IsGone(err) {
				return "", "gone by now", nil // the run is still going on
			}
			if err != nil {
				return "", "", err
			}
			if bytes.IndexByte(data, 0) >= 0 {
				return "", "binary", nil
			}
			texts[i] = string(data)
		}
	}
	_, hunks, _ = strings.Cut(string(diff.Diff("", []byte(texts[0]), "", []byte(texts[1]))), "\n+++ \n")
	return hunks, "", nil
}
