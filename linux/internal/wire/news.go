package wire

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/tree"
)

// News is one thing that a supervisor tells its front, or a helper its host. Exactly one of
// Started, Refusal and Err is set.
type News struct {
	Started *Started
	Refusal *core.Refusal
	Err     error // the launch failed
}

// Started says that the command runs.
type Started struct {
	Support core.Support // without its Grants

	// Every process of the run descends from this one. It is zero without /proc.
	Supervisor tree.ID
}

// WriteNews writes n as one line.
func WriteNews(w io.Writer, n News) error {
	_, err := io.WriteString(w, n.Encode()+"\n")
	return err
}

// Encode returns n's fields, joined by NUL and quoted.
func (n News) Encode() string {
	var fields []string
	switch {
	case n.Started != nil:
		fields = startedFields(*n.Started)
	case n.Refusal != nil:
		r := n.Refusal
		fields = []string{"refusal", string(r.Op), r.Path, strconv.Itoa(r.PID), r.Process}
	default:
		fields = errorFields(n.Err)
	}
	return strconv.Quote(strings.Join(fields, "\x00"))
}

var errNews = errors.New("the helper's report is malformed")

// ReadNews reads what [WriteNews] wrote.
func ReadNews(r *bufio.Reader) (News, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return News{}, err
	}
	return DecodeNews(strings.TrimSuffix(line, "\n"))
}

// DecodeNews undoes [News.Encode].
func DecodeNews(encoded string) (News, error) {
	text, err := strconv.Unquote(encoded)
	if err != nil {
		return News{}, errNews
	}
	f := fields(strings.Split(text, "\x00"))
	switch f.text() {
	case "started":
		return News{Started: f.started()}, nil
	case "refusal":
		return News{Refusal: &core.Refusal{Op: core.Op(f.text()), Path: f.text(), PID: f.number(), Process: f.text()}}, nil
	case "gap":
		return News{Err: &core.GapError{Gap: core.Gap(f.text()), Cause: f.text()}}, nil
	case "exec":
		return News{Err: &core.ExecError{Name: f.text(), Err: f.error()}}, nil
	case "error":
		return News{Err: f.error()}, nil
	}
	return News{}, errNews
}

// fields are the unread fields of a line. Past the end they are empty.
type fields []string

func (f *fields) text() (next string) {
	if len(*f) > 0 {
		next, *f = (*f)[0], (*f)[1:]
	}
	return next
}

func (f *fields) number() int {
	n, _ := strconv.Atoi(f.text())
	return n
}

func startedFields(started Started) []string {
	s := started.Support
	fields := []string{
		"started", strconv.Itoa(started.Supervisor.PID), strconv.FormatUint(started.Supervisor.StartTime, 10),
		s.Mechanism, strconv.Itoa(s.ABI), strconv.FormatBool(s.Guard), s.GuardCause,
	}
	for _, gap := range s.Gaps {
		fields = append(fields, "gap", string(gap))
	}
	for _, feature := range s.Enforced {
		fields = append(fields, "enforced", string(feature))
	}
	for _, skip := range s.Skipped {
		fields = append(fields, "skipped", string(skip.Feature), skip.Cause)
	}
	return fields
}

func (f *fields) started() *Started {
	started := &Started{Supervisor: tree.ID{PID: f.number()}}
	started.Supervisor.StartTime, _ = strconv.ParseUint(f.text(), 10, 64)
	s := core.Support{Mechanism: f.text(), ABI: f.number(), Guard: f.text() == "true", GuardCause: f.text()}
	for len(*f) > 0 {
		switch f.text() {
		case "gap":
			s.Gaps = append(s.Gaps, core.Gap(f.text()))
		case "enforced":
			s.Enforced = append(s.Enforced, core.Feature(f.text()))
		case "skipped":
			s.Skipped = append(s.Skipped, core.Skip{Feature: core.Feature(f.text()), Cause: f.text()})
		}
	}
	started.Support = s
	return started
}

// matchable are the errors that still match after they have been sent.
var matchable = []error{
	core.ErrContainmentUnavailable, core.ErrRestrictionInvalid,
	core.ErrGrantUnresolvable, core.ErrGrantTooBroad, core.ErrRootNotDirectory, core.ErrRootTooBroad,
}

func errorFields(err error) []string {
	var gapErr *core.GapError
	var execErr *core.ExecError
	fields := []string{"error"}
	switch {
	case errors.As(err, &gapErr):
		return []string{"gap", string(gapErr.Gap), gapErr.Cause}
	case errors.As(err, &execErr):
		fields, err = []string{"exec", execErr.Name}, execErr.Err
	}
	var errno syscall.Errno
	errors.As(err, &errno)
	fields = append(fields, err.Error(), strconv.Itoa(int(errno)))
	for _, kind := range matchable {
		if errors.Is(err, kind) {
			fields = append(fields, kind.Error())
		}
	}
	return fields
}

func (f *fields) error() error {
	err := &sentError{text: f.text()}
	if errno := f.number(); errno != 0 {
		err.kinds = append(err.kinds, syscall.Errno(errno))
	}
	for _, kind := range matchable {
		if slices.Contains(*f, kind.Error()) {
			err.kinds = append(err.kinds, kind)
		}
	}
	return err
}

// A sentError is an error of the helper's.
type sentError struct {
	text  string
	kinds []error
}

func (e *sentError) Error() string   { return e.text }
func (e *sentError) Unwrap() []error { return e.kinds }
