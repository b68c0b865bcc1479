package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

var (
	alias      = regexp.MustCompile(`(?m)^(?://\n//\ttype .*\n(?://.*\n)+)?type (\w+) = (\w+)\.(\w+)\n`)
	structType = regexp.MustCompile(`(?ms)^type \w+ struct \{$.*?^\}\n`)
)

// An aliasFile is a public Go file whose types are declared in the engine. go doc
// shows no fields for an alias, so each struct is copied into its alias's comment.
type aliasFile string

func (f aliasFile) path() string { return string(f) }

func (f aliasFile) refresh(repository string) (old, fresh string, err error) {
	data, err := os.ReadFile(repository + "/" + f.path())
	fresh = alias.ReplaceAllStringFunc(string(data), func(declaration string) string {
		name := alias.FindStringSubmatch(declaration)
		cmd := exec.Command("go", "doc", "./internal/"+name[2], name[3])
		cmd.Dir = repository
		doc, docErr := cmd.Output()
		err = cmp.Or(err, docErr)
		comment := ""
		for line := range strings.Lines(structType.FindString(string(doc))) {
			if !strings.Contains(line, "Has unexported fields") {
				comment = cmp.Or(comment, "//\n") + strings.TrimRight("//\t"+line, "\t\n") + "\n"
			}
		}
		return fmt.Sprintf("%stype %s = %s.%s\n", comment, name[1], name[2], name[3])
	})
	return string(data), fresh, err
}
