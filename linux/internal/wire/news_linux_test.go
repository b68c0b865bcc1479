package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/tree"
)

func sent(t *testing.T, n News) News {
	t.Helper()
	var line bytes.Buffer
	if err := WriteNews(&line, n); err != nil {
		t.Fatal(err)
	}
	got, err := ReadNews(bufio.NewReader(&line))
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestNewsArrivesWhole(t *testing.T) {
	support := core.Support{
		Mechanism: "landlock", ABI: 6, Guard: true, GuardCause: "a\nfile", Gaps: []core.Gap{core.GapSockets},
		Enforced: []core.Feature{core.FeatureNamespaces}, Skipped: []core.Skip{{Feature: core.FeatureIsolateSockets, Cause: "gap"}},
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(support)) {
		if reflect.ValueOf(support).FieldByName(field.Name).IsZero() && field.Name != "Grants" {
			t.Errorf("Support.%s is not tested, and may not be carried", field.Name)
		}
	}
	for _, want := range []News{
		{Started: &Started{Support: support, Supervisor: tree.ID{PID: 7, StartTime: 1 << 40}}},
		{Refusal: &core.Refusal{Op: core.OpChmod, Path: "/a \"\n\xff", PID: 8, Process: "sh"}},
		{Err: &core.GapError{Gap: core.GapProtect, Cause: "none here"}},
	} {
		if got := sent(t, want); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnErrorStillMatchesOnceSent(t *testing.T) {
	for _, want := range []error{
		fmt.Errorf("%w: why", core.ErrContainmentUnavailable),
		&core.ExecError{Name: "x", Err: syscall.ENOENT},
		&core.ExecError{Name: "x", Err: syscall.EACCES},
	} {
		got := sent(t, News{Err: want}).Err
		sameKind := errors.Is(got, core.ErrContainmentUnavailable) == errors.Is(want, core.ErrContainmentUnavailable)
		if got.Error() != want.Error() || core.ExitCode(got) != core.ExitCode(want) || !sameKind {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	for _, bad := range []string{"", "plain\n", "\"unknown\"\n"} {
		if _, err := ReadNews(bufio.NewReader(strings.NewReader(bad))); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
