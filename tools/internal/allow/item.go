package allow

import (
	"slices"
	"strings"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/term"
)

// An Item is one thing to allow.
type Item struct {
	list  config.List
	value string // a preset's name, an absolute path, or an abstract socket's name
	isDir bool   // it was typed with a slash at its end
}

// Items reads a command line. A word is a preset if there is one of that name, and
// otherwise a path, at which there may be a socket.
func Items(words, sockets []string, e environ.Env) (items []Item) {
	for _, word := range words {
		switch name := strings.ToLower(word); {
		case slices.Contains(catalog.PresetNames(), name):
			items = append(items, Item{list: config.ListPresets, value: name})
		case strings.HasPrefix(word, "@") || catalog.IsSocket(e.Abs(word)):
			items = append(items, socketItem(word, e))
		default:
			items = append(items, Item{list: config.ListWritePaths, value: fspath.Resolve(e.Abs(word)), isDir: strings.HasSuffix(word, "/")})
		}
	}
	for _, word := range sockets {
		items = append(items, socketItem(word, e))
	}
	return items
}

// socketItem keeps symlinks, by which a server often gives its socket a lasting name.
func socketItem(word string, e environ.Env) Item {
	if !strings.HasPrefix(word, "@") {
		word = e.Abs(word)
	}
	return Item{list: config.ListSockets, value: word}
}

// is reports whether a value in the item's list of the config means the same.
func (i Item) is(value string, e environ.Env) bool {
	if i.list == config.ListPresets || strings.HasPrefix(value, "@") {
		return strings.EqualFold(value, i.value)
	}
	return fspath.Resolve(e.Expand(value)) == fspath.Resolve(i.value)
}

func (i Item) String() string {
	if i.list == config.ListSockets {
		return "--socket " + term.Quote(i.value)
	}
	if i.isDir {
		return term.Quote(i.value + "/")
	}
	return term.Quote(i.value)
}

// Command returns the command line that allows the items, or takes them back, from anywhere in the project.
func Command(items []Item, remove bool) string {
	command := "contain allow"
	if remove {
		command += " --remove"
	}
	for _, item := range items {
		command += " " + item.String()
	}
	return command
}

// CommandFor returns the command line that applies the fixes to a run in root, or "" if it can apply none.
func CommandFor(root string, fixes ...advice.Fix) string {
	var items []Item
	for _, fix := range fixes {
		var item Item
		switch {
		case fix.Preset != "":
			item = Item{list: config.ListPresets, value: string(fix.Preset)}
		case fix.Socket != "":
			item = Item{list: config.ListSockets, value: fix.Socket}
		case fix.Grant != "" && !fix.NeedsFileFirst():
			item = Item{list: config.ListWritePaths, value: fix.Grant, isDir: fspath.IsMissing(fix.Grant)}
		}
		if item.value != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return ""
	}
	if top, _ := plan.DevRoot(root, environ.Own()); top != root {
		return Command(items, false) + " --root " + term.Quote(root)
	}
	return Command(items, false)
}
