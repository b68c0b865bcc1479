package settings

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A statement is a table's header, an assignment, or a line with neither.
type statement struct {
	text     string
	table    []string // that it opens or lies in
	key      []string // in full
	isHeader bool
}

// statements splits a valid file. The library says where each ends: at the first
// line up to which it is valid by itself.
func statements(text string) (all []statement) {
	var table []string
	pending := ""
	for line := range strings.Lines(strings.TrimPrefix(text, bom)) {
		pending += strings.TrimSuffix(line, "\n") + "\n"
		var parser unstable.Parser
		parser.Reset([]byte(pending))
		s := statement{text: pending, table: table}
		if parser.NextExpression() {
			var key []string
			for parts := parser.Expression().Key(); parts.Next(); {
				key = append(key, string(parts.Node().Data))
			}
			s.key, s.isHeader = slices.Concat(table, key), parser.Expression().Kind != unstable.KeyValue
			if s.isHeader {
				table, s.table, s.key = key, key, key
			}
		}
		if parser.Error() != nil {
			continue
		}
		all, pending = append(all, s), ""
	}
	return all
}

func isUnder(key, prefix []string) bool {
	return len(key) >= len(prefix) && slices.Equal(key[:len(prefix)], prefix)
}

// editTOML drops the statements under a key, and adds those that other has for it.
func editTOML(text string, _, other File, key []string) (string, error) {
	kept := slices.DeleteFunc(statements(text), func(s statement) bool { return isUnder(s.key, key) })
	var header statement
	for _, s := range statements(string(other.text)) {
		if s.isHeader {
			header = s
		}
		if !isUnder(s.key, key) {
			continue
		}
		// An assignment to a table that stays goes first in it. All else goes last.
		opens := slices.IndexFunc(kept, func(k statement) bool { return k.isHeader && slices.Equal(k.key, s.table) })
		switch {
		case isUnder(s.table, key):
			kept = append(kept, s)
		case opens >= 0 || s.table == nil:
			kept = slices.Insert(kept, opens+1, s)
		default:
			kept = append(kept, header, s)
		}
	}
	var out strings.Builder
	for _, s := range kept {
		out.WriteString(s.text)
	}
	return out.String(), nil
}
