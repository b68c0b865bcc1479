package safetoml

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

var errInline = errors.New("an inline table cannot be edited")

// A pair is where one key and its value stand in a text.
type pair struct {
	key        []string // in full
	tableDepth int      // how much of that is its table's header
	start, end int      // of the key
	items      []item   // the strings of a list
}

type item struct {
	value      string
	start, end int
}

// pairs lists those outside inline tables, up to the first mistake.
func pairs(text string) (all []pair) {
	body := strings.TrimPrefix(text, "\ufeff")
	span := func(n *unstable.Node) (start, end int) {
		start = len(text) - len(body) + int(n.Raw.Offset)
		return start, start + int(n.Raw.Length)
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(body)); parser.NextExpression(); {
		expression := parser.Expression()
		if expression.Kind != unstable.KeyValue {
			table = nil
		}
		p := pair{key: slices.Clone(table), tableDepth: len(table)}
		for parts := expression.Key(); parts.Next(); {
			if len(p.key) == len(table) {
				p.start, _ = span(parts.Node())
			}
			_, p.end = span(parts.Node())
			p.key = append(p.key, string(parts.Node().Data))
		}
		if expression.Kind != unstable.KeyValue {
			table = p.key
			continue
		}
		for values := expression.Value().Children(); values.Next(); {
			if n := values.Node(); n.Kind == unstable.String {
				start, end := span(n)
				p.items = append(p.items, item{string(n.Data), start, end})
			}
		}
		all = append(all, p)
	}
	return all
}

func lineEnding(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// AppendLines adds a paragraph to the end of a text, with the line ending that it uses.
func AppendLines(text string, lines ...string) string {
	ending := lineEnding(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += ending
	}
	if text != "" {
		text += ending
	}
	return text + strings.Join(lines, ending) + ending
}

// AddToList adds a value to the list of strings at a key, and changes nothing else in a
// valid text. The list may be missing, if its table has another key.
func AddToList(text string, key []string, value string) (string, error) {
	var at int
	var addition string
	for _, p := range pairs(text) {
		switch {
		case slices.Equal(p.key, key) && len(p.items) > 0:
			at = p.items[len(p.items)-1].end
			return text[:at] + ", " + Quote(value) + text[at:], nil
		case slices.Equal(p.key, key):
			at = p.end + strings.Index(text[p.end:], "[") + 1
			return text[:at] + Quote(value) + text[at:], nil
		case len(p.key) == len(key) && slices.Equal(p.key[:len(key)-1], key[:len(key)-1]):
			// Before the table's last key, so that no comment is parted from its line.
			var dotted []string
			for _, part := range key[p.tableDepth:] {
				dotted = append(dotted, Key(part))
			}
			at = startOfComments(text, p.start)
			addition = strings.Join(dotted, ".") + " = [" + Quote(value) + "]" + lineEnding(text)
		}
	}
	if _, err := Decode(text[:at] + addition + text[at:]); err != nil || addition == "" {
		return "", errInline
	}
	return text[:at] + addition + text[at:], nil
}

var commentsAbove = regexp.MustCompile(`(?m)(^[ \t]*#[^"'\n]*\n)*[ \t]*\z`)

// startOfComments returns where the key's line begins, or the comment lines above it. A line
// with a quote does not count, since it may end a string.
func startOfComments(text string, key int) int { return commentsAbove.FindStringIndex(text[:key])[0] }

var commaAfter = regexp.MustCompile(`\A((?:\s|#[^\n]*\n)*),[ \t]*`)

// RemoveFromList takes the matching values out of the list of strings at a key. Comments stay.
func RemoveFromList(text string, key []string, matches func(value string) bool) (string, error) {
	all := pairs(text)
	i := slices.IndexFunc(all, func(p pair) bool { return slices.Equal(p.key, key) })
	if i < 0 {
		return "", errInline
	}
	for _, item := range slices.Backward(all[i].items) {
		if !matches(item.value) {
			continue
		}
		before, after := text[:item.start], text[item.end:]
		if strings.HasSuffix(before, `", `) || strings.HasSuffix(before, `', `) {
			text = strings.TrimSuffix(before, ", ") + after
		} else {
			text = before + commaAfter.ReplaceAllString(after, "$1")
		}
	}
	return text, nil
}
