package catalog

import (
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/safetoml"
)

// The readers here each take one path from a tool's settings file. They know the
// forms that the tools write themselves. What they cannot read counts as unset,
// so the tool's usual store is granted and nothing else.

func peekText(file Place, e environ.Env) string {
	return strings.TrimPrefix(string(fspath.Peek(file.In(e))), "\ufeff")
}

// iniKey reads a line "key = value".
func iniKey(file Place, key string) reader {
	return func(e environ.Env) string { return fspath.PeekSetting(file.In(e), key) }
}

// npmKey reads a line of an .npmrc.
func npmKey(file Place, key string) reader {
	return func(e environ.Env) string {
		return expandVariables(e, unquote(fspath.PeekSetting(file.In(e), key), ";#"))
	}
}

// yamlKey reads a top-level line "key: value".
func yamlKey(file Place, key string) reader { return lineKey(file, key+":") }

// lineKey reads the rest of the line that starts with prefix.
func lineKey(file Place, prefix string) reader {
	return func(e environ.Env) string {
		_, rest, _ := strings.Cut("\n"+peekText(file, e), "\n"+prefix)
		line, _, _ := strings.Cut(rest, "\n")
		return expandVariables(e, yamlScalar(line))
	}
}

// yamlScalar drops a value's comment and quotes.
func yamlScalar(text string) string {
	text, _, _ = strings.Cut(text, " #")
	return unquote(strings.TrimSpace(text), "")
}

func tomlKey(file Place, keys ...string) reader {
	return func(e environ.Env) string {
		text := peekText(file, e)
		if !strings.Contains(text, keys[len(keys)-1]) {
			return "" // spares nearly every launch the parser
		}
		table, _ := safetoml.Decode(text)
		return nestedString(table, keys...)
	}
}

// nestedString follows keys through decoded TOML or JSON.
func nestedString(value any, keys ...string) string {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	text, _ := value.(string)
	return text
}

// xmlBetween returns the text between two marks, outside the file's comments.
func xmlBetween(xml, start, end string) string {
	var kept strings.Builder
	for xml != "" {
		before, comment, _ := strings.Cut(xml, "<!--")
		kept.WriteString(before)
		_, xml, _ = strings.Cut(comment, "-->")
	}
	_, rest, _ := strings.Cut(kept.String(), start)
	value, _, closed := strings.Cut(rest, end)
	if !closed {
		return ""
	}
	return strings.TrimSpace(value)
}

// javaProperty reads -Dname=value from a variable that holds options. The last one counts.
func javaProperty(options, name string) reader {
	return func(e environ.Env) (value string) {
		for option := range strings.FieldsSeq(e.Get(options)) {
			if text, found := strings.CutPrefix(option, "-D"+name+"="); found {
				value = unquote(text, "")
			}
		}
		return value
	}
}

// unquote drops a value's quotes or, if it has none, the comment that one of commentMarks begins.
func unquote(text, commentMarks string) string {
	last := len(text) - 1
	isQuoted := last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'')
	if isQuoted {
		return text[1:last]
	}
	if i := strings.IndexAny(text, commentMarks); i >= 0 {
		return strings.TrimSpace(text[:i])
	}
	return text
}

// expandVariables replaces each ${NAME} that is set, as npm does. ${NAME?} may be unset.
func expandVariables(e environ.Env, text string) string {
	var value strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return value.String() + text
		}
		name, optional := strings.CutSuffix(name, "?")
		replacement := e.Get(name)
		if replacement == "" && !optional {
			replacement = "${" + name + "}"
		}
		value.WriteString(before + replacement)
		text = after
	}
}
