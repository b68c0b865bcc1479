// Command doctables rewrites the docs' tables from the catalogue, and the fields that
// go doc shows for ralphint's aliases. Run it at the top of the repository. Its test fails while a table is stale.
package main

import (
	"fmt"
	"os"
	"strings"
)

// A table stands in a page between <!-- name --> and <!-- /name -->.
type table struct {
	page, name string
	rows       func() [][]string // the first is the heading
}

// A part is a generated part of a file.
type part interface {
	path() string
	refresh(repository string) (old, fresh string, err error)
}

func (t table) path() string { return t.page }

var tables = []part{
	aliasFile("ralphint/event.go"), aliasFile("ralphint/options.go"), aliasFile("ralphint/plan.go"),
	table{page: "docs/reference.md", name: "bindings", rows: bindingRows},
	table{page: "docs/reference.md", name: "variables", rows: variableRows},
	table{page: "docs/reference.md", name: "sockets", rows: socketRows},
	table{page: "docs/reference.md", name: "presets", rows: presetRows},
	table{page: "docs/reference.md", name: "secrets", rows: secretRows},
}

func main() {
	for _, t := range tables {
		_, fresh, err := t.refresh(".")
		if err == nil {
			err = os.WriteFile(t.path(), []byte(fresh), 0o644)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "doctables:", err)
			os.Exit(1)
		}
	}
}

// refresh returns the table's page as it is, and as it should be.
func (t table) refresh(repository string) (old, fresh string, err error) {
	data, err := os.ReadFile(repository + "/" + t.page)
	if err != nil {
		return "", "", err
	}
	opening, closing := "<!-- "+t.name+" -->\n", "<!-- /"+t.name+" -->"
	before, rest, hasOpening := strings.Cut(string(data), opening)
	_, after, hasClosing := strings.Cut(rest, closing)
	if !hasOpening || !hasClosing {
		return "", "", fmt.Errorf("%s lacks the markers of the table %q", t.page, t.name)
	}
	return string(data), before + opening + "\n" + markdown(t.rows()) + "\n" + closing + after, nil
}

func markdown(rows [][]string) string {
	var text strings.Builder
	for i, row := range rows {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}
