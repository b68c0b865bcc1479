package catalog

import (
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/jsonc"
	"github.com/contain/contain/internal/safetoml"
)

// A settingsFile is one of a provider's. A missing or broken one is empty: it is
// the provider's to report.
type settingsFile map[string]any

// layeredSettings are several files, of which the last that has a key wins.
type layeredSettings []settingsFile

func readJSON(paths ...string) (files layeredSettings) {
	for _, path := range paths {
		files = append(files, parseJSON(fspath.Peek(path)))
	}
	return files
}

func parseJSON(text []byte) settingsFile {
	file, _ := jsonc.Decode(text)
	return file
}

func readTOML(path string) settingsFile { return parseTOML(string(fspath.Peek(path))) }

func parseTOML(text string) settingsFile {
	file, _ := safetoml.Decode(text)
	return file
}

// get returns the value at a path of keys, or nil.
func (f settingsFile) get(keys ...string) any {
	var value any = map[string]any(f)
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

func (f settingsFile) text(keys ...string) string {
	text, _ := f.get(keys...).(string)
	return text
}

func (l layeredSettings) get(keys ...string) (value any) {
	for _, file := range l {
		if v := file.get(keys...); v != nil {
			value = v
		}
	}
	return value
}

func (l layeredSettings) isTrue(keys ...string) bool {
	on, _ := l.get(keys...).(bool)
	return on
}

// inProject returns the places where a provider may look for a project's file:
// at the root, and where the command starts.
func (c Call) inProject(name string) []string {
	return []string{fspath.Join(c.Root, name), c.Env.Abs(name)}
}

func (c Call) canWrite(path string) bool { return c.Writable(fspath.Resolve(path)) }
