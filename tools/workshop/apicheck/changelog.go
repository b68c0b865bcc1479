package main

import (
	"regexp"
	"slices"
	"strings"
)

const changelogPath = "CHANGELOG.md"

// breaks are the names that the next release may drop or change.
type breaks []*regexp.Regexp

// listedBreaks reads the table rows "| NAMES | CHANGE | UPGRADE STEP |" under the
// heading Unreleased. Each name is a code span, in which * stands for any text.
func listedBreaks(changelog string) (listed breaks) {
	_, section, _ := strings.Cut(changelog, "\n## Unreleased\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		cells := strings.Split(line, "|")
		if len(cells) < 5 || strings.TrimSpace(cells[3]) == "" {
			continue
		}
		for _, span := range codeSpan.FindAllString(cells[1], -1) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Trim(span, "`")), `\*`, ".*")
			listed = append(listed, regexp.MustCompile("^"+pattern+"$"))
		}
	}
	return listed
}

func (b breaks) cover(name string) bool {
	return slices.ContainsFunc(b, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}
