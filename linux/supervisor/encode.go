//go:build linux || darwin

package supervisor

import (
	"errors"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/contain/contain/linux/tree"
)

func encodeJob(j Job) []string {
	scalars := []string{j.Path, j.Timeout.String(), j.Grace.String(), strconv.FormatBool(j.EndSurvivors)}
	return slices.Concat(scalars, counted(j.Args), counted(j.Env), counted(j.Boundary), counted(j.Spare))
}

func decodeJob(m message) (j Job) {
	j.Path = m.text()
	j.Timeout, _ = time.ParseDuration(m.text())
	j.Grace, _ = time.ParseDuration(m.text())
	j.EndSurvivors = m.text() == "true"
	j.Args, j.Env, j.Boundary, j.Spare = m.list(), m.list(), m.list(), m.list()
	return j
}

// An end is the supervisor's last word.
type end struct {
	Result
	stays bool  // for processes that are still running
	err   error // from the boundary's Finish
}

func encodeEnd(e end) []string {
	fields := []string{
		strconv.Itoa(int(e.Status)), strconv.FormatBool(e.TimedOut), strconv.FormatBool(e.stays),
		errorText(e.EndErr), errorText(e.err),
	}
	for _, survivor := range e.Survivors {
		fields = append(fields, strconv.Itoa(survivor.PID), survivor.Name)
	}
	return fields
}

func decodeEnd(m message) (e end) {
	e.Status, e.TimedOut, e.stays = syscall.WaitStatus(m.number()), m.text() == "true", m.text() == "true"
	e.EndErr, e.err = errorOf(m.text()), errorOf(m.text())
	for len(m.fields) > 0 {
		e.Survivors = append(e.Survivors, tree.Member{ID: tree.ID{PID: m.number()}, Name: m.text()})
	}
	return e
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func errorOf(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}
