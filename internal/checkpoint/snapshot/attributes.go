package snapshot

import (
	"maps"
	"os"
	"slices"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/nofollow"
)

// savedAttributes returns those that are someone's work, and that this user could put back.
func savedAttributes(open nofollow.Attributed) nofollow.Attributes {
	all := open.Attributes()
	maps.DeleteFunc(all, func(name, _ string) bool {
		return catalog.IsBookkeepingAttribute(name) || name == "security.capability" && os.Geteuid() != 0
	})
	return all
}

// withAttributes returns e with those that it has now, encoded as a name and a value in turn.
func (e Entry) withAttributes(open nofollow.Attributed) Entry {
	var encoded []byte
	if all := savedAttributes(open); len(all) > 0 {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			encoded = appendText(appendText(encoded, name), all[name])
		}
	}
	e.Attributes, e.Marks = string(encoded), e.Marks|KnownAttributes
	return e
}

// RestoreAttributes gives an open file or directory those of e, if they are known.
// Set its mode afterwards, since an ACL changes that.
func (e Entry) RestoreAttributes(open nofollow.Attributed) error {
	if !e.Has(KnownAttributes) {
		return nil
	}
	wanted := nofollow.Attributes{}
	for d := (decoder{rest: []byte(e.Attributes)}); len(d.rest) > 0; {
		name := d.text()
		wanted[name] = d.text()
	}
	return open.ChangeAttributes(savedAttributes(open), wanted)
}

// SameAttributes also holds if those of either entry are not known.
func SameAttributes(a, b Entry) bool {
	return a.Attributes == b.Attributes || !a.Has(KnownAttributes) || !b.Has(KnownAttributes)
}
