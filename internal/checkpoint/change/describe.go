package change

import (
	"cmp"
	"fmt"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/term"
)

var typeNames = [...]string{
	nofollow.Regular:   "a file",
	nofollow.Directory: "a directory",
	nofollow.Symlink:   "a symlink",
	nofollow.Special:   "a socket, pipe or device",
}

// describe says what a diff of the contents would not show.
func describe(before, after snapshot.Entry) string {
	bothExist := before.Exists() && after.Exists()
	unsaved := cmp.Or(before.Unsaved, after.Unsaved)
	switch {
	case IsGutted(before, after):
		return "not saved; to rebuild it: " + before.Target
	case after.Type == nofollow.Symlink:
		return "a symlink to " + term.Quote(after.Target)
	case bothExist && before.Type != after.Type:
		return fmt.Sprintf("was %s, now %s", typeNames[before.Type], typeNames[after.Type])
	case bothExist && before.Mode != after.Mode:
		return fmt.Sprintf("mode %03o to %03o", before.Mode, after.Mode)
	case !snapshot.SameAttributes(before, after):
		return "its extended attributes or ACL differ"
	case unsaved != snapshot.Saved:
		return "not saved: " + unsaved.String()
	}
	return ""
}
