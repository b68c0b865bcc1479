package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	passed     = regexp.MustCompile(`(?m)^ *--- PASS: `)
	skipped    = regexp.MustCompile(`(?m)^ *--- SKIP: (\S+)`)
	tally      = regexp.MustCompile(`[^,\n]+: stopped \d+ of \d+ ways`)
	layerTally = regexp.MustCompile(` layer: stopped \d+ of \d+ ways`)
	routine    = regexp.MustCompile(`(?m)^ *(--- PASS:|=== (RUN|PAUSE|CONT|NAME)) .*\n`)
)

// judge reads a console. A pass must finish, succeed, run a test and skip none.
func judge(passes []pass, console string) (summary string, err error) {
	for i, p := range passes {
		match := regexp.MustCompile(fmt.Sprintf(`(?s)pass %d begins\n(.*)pass %[1]d ends with (\d+)`, i)).FindStringSubmatch(console)
		if match == nil {
			return summary, errors.Join(err, fmt.Errorf("%v: did not finish", p))
		}
		log, status := match[1], match[2]
		count := len(passed.FindAllString(log, -1))
		var problems []string
		if status != "0" {
			problems = append(problems, "exit status "+status)
		}
		if count == 0 {
			problems = append(problems, "no test passed")
		}
		for _, skip := range skipped.FindAllStringSubmatch(log, -1) {
			problems = append(problems, "skipped "+skip[1])
		}
		verdict := "ok  "
		if len(problems) > 0 {
			verdict, err = "FAIL", errors.Join(err, fmt.Errorf("%v: %s", p, strings.Join(problems, ", ")))
		}
		summary += fmt.Sprintf("  %s %v: %d passed", verdict, p, count)
		if first := tally.FindString(log); first != "" {
			summary += ";" + first
		}
		if layered := layerTally.FindString(log); layered != "" {
			summary += ";" + layered
		}
		summary += "\n"
	}
	return summary, err
}

func withoutPasses(console string) string { return routine.ReplaceAllString(console, "") }
