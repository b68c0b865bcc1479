package main

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// manualFiles are the pages, and the examples that they and go doc show.
var manualFiles = []string{"README.md", "docs/*.md", "docs/examples/*", "*/example*_test.go", "*/*/example*_test.go", "*/examples/*/main.go"}

var (
	codeSpan = regexp.MustCompile("`[^`\n]+`")
	pageCode = regexp.MustCompile("(?s)```.*?```|" + codeSpan.String())
	comment  = regexp.MustCompile(`(?m)//.*$`)

	word       = regexp.MustCompile(`[\w-]+`)
	familyName = regexp.MustCompile(`(Err\w+)\.\.\.`) // as in core.ErrRoot...
)

// A manual is the words that the user docs set as code.
type manual struct {
	words    map[string]bool
	prefixes []string
}

func readManual(checkout fs.FS) (manual, error) {
	m := manual{words: map[string]bool{}}
	for _, pattern := range manualFiles {
		files, err := fs.Glob(checkout, pattern)
		if err != nil {
			return manual{}, err
		}
		for _, file := range files {
			text, err := fs.ReadFile(checkout, file)
			if err != nil {
				return manual{}, err
			}
			if path.Ext(file) == ".md" {
				m.add(strings.Join(pageCode.FindAllString(string(text), -1), "\n"))
			} else {
				m.add(comment.ReplaceAllString(string(text), ""))
			}
		}
	}
	return m, nil
}

func (m *manual) add(code string) {
	for _, w := range word.FindAllString(code, -1) {
		m.words[w] = true
	}
	for _, match := range familyName.FindAllStringSubmatch(code, -1) {
		m.prefixes = append(m.prefixes, match[1])
	}
}

// shows goes by the last word of a name, since a page writes process.Wait() for
// ralphint.Process.Wait. So it errs towards guarding too much.
func (m manual) shows(name string) bool {
	words := word.FindAllString(name, -1)
	last := words[len(words)-1]
	for _, prefix := range m.prefixes {
		if strings.HasPrefix(last, prefix) {
			return true
		}
	}
	return m.words[last]
}
