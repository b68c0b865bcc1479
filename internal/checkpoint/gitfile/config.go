package gitfile

import "strings"

// A Setting is one assignment in a config file. Section and Name are in lower
// case, since git ignores theirs.
type Setting struct {
	Section, Subsection, Name string
	Value                     string
}

// ParseConfig returns a config file's settings in order. It follows no include.
func ParseConfig(data []byte) ([]Setting, error) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	var (
		settings []Setting
		current  Setting
		ok       bool
	)
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case text == "":
			return settings, nil
		case text[0] == '#' || text[0] == ';':
			_, text, _ = strings.Cut(text, "\n")
			continue
		case text[0] == '[':
			current.Section, current.Subsection, text, ok = cutHeader(text[1:])
		default:
			current.Name, current.Value, text, ok = cutAssignment(text)
			settings = append(settings, current)
		}
		if !ok {
			return nil, ErrMalformed
		}
	}
}

func cutName(text, extra string) (name, rest string) {
	rest = strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"+extra)
	return strings.ToLower(text[:len(text)-len(rest)]), strings.TrimLeft(rest, " \t")
}

// cutHeader reads `section]`, `section "subsection"]` or `section.subsection]`.
func cutHeader(text string) (section, subsection, rest string, ok bool) {
	name, rest := cutName(text, ".")
	section, subsection, _ = strings.Cut(name, ".")
	quoted, isQuoted := strings.CutPrefix(rest, `"`)
	if !isQuoted {
		rest, ok = strings.CutPrefix(rest, "]")
		return section, subsection, rest, ok
	}
	var unquoted strings.Builder
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '"' {
			rest, ok = strings.CutPrefix(quoted[i+1:], "]")
			return section, subsection + unquoted.String(), rest, ok
		}
		if quoted[i] == '\\' && i+1 < len(quoted) {
			i++
		}
		unquoted.WriteByte(quoted[i])
	}
	return "", "", "", false
}

func cutAssignment(text string) (name, value, rest string, ok bool) {
	name, rest = cutName(text, "")
	rest, hasValue := strings.CutPrefix(rest, "=")
	if !hasValue {
		return name, "true", rest, name != ""
	}
	value, rest, ok = cutValue(strings.TrimLeft(rest, " \t"))
	return name, value, rest, ok && name != ""
}

var configEscapes = map[byte]string{'\n': "", 'n': "\n", 't': "\t", 'b': "\b", '"': `"`, '\\': `\`}

func cutValue(text string) (value, rest string, ok bool) {
	var (
		out    []byte
		kept   int // the length of out without unquoted spaces at its end
		quoted bool
	)
	for i := 0; i < len(text); i++ {
		b := text[i]
		startsComment := !quoted && (b == '#' || b == ';')
		switch {
		case b == '\n' || startsComment:
			return string(out[:kept]), text[i:], !quoted
		case b == '"':
			quoted = !quoted
		case b == '\\' && i+1 < len(text):
			i++
			escaped, known := configEscapes[text[i]]
			if !known {
				return "", "", false
			}
			out = append(out, escaped...)
		default:
			out = append(out, b)
		}
		if quoted || (b != ' ' && b != '\t') {
			kept = len(out)
		}
	}
	return string(out[:kept]), "", !quoted
}

// Values returns what settings give for a key that has no subsection.
func Values(settings []Setting, section, name string) (values []string) {
	for _, s := range settings {
		if s.Section == section && s.Subsection == "" && s.Name == name {
			values = append(values, s.Value)
		}
	}
	return values
}
