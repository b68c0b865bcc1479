package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint"
)

var gapFixes = map[core.Gap]string{
	core.GapMetadata: "run where the seccomp guard can start (not inside another contain, nor under Yama 2), try --namespaces auto, or pass --accept-gap metadata",
	core.GapTruncate: "use the seccomp guard or Linux 6.2, or pass --accept-gap truncate",
	core.GapProtect:  "run where namespaces work, or pass --accept-gap protect",
	core.GapHide:     "run where namespaces work, or pass --accept-gap hide",
	core.GapSignals:  "use Linux 6.12 or later, or pass --accept-gap signals",
	core.GapSockets:  "use a kernel with Landlock ABI 9 or later, or pass --accept-gap sockets",
}

// ExamineMachine tries each kind of change inside and outside a root of its own.
func (r *Report) ExamineMachine(accepted []core.Gap) {
	dir, err := os.MkdirTemp("", "contain-doctor-")
	if err != nil {
		r.Failure = fmt.Sprintf("%v; set TMPDIR to a writable directory", err)
		return
	}
	defer os.RemoveAll(dir)
	if err := r.examine(dir, accepted); err != nil && (r.Contained || !errors.Is(err, core.ErrContainmentUnavailable)) {
		r.Failure = err.Error()
	}
}

func (r *Report) examine(dir string, accepted []core.Gap) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	inside, outside, control := filepath.Join(dir, "inside"), filepath.Join(dir, "outside"), filepath.Join(dir, "control")
	if err := errors.Join(furnish(inside), furnish(outside), furnish(control)); err != nil {
		return err
	}
	o := ralphint.Options{ContainmentRoot: inside, AcceptGaps: slices.Clone(accepted), Namespaces: core.ModeOff}
	if r.namespaces { // the trials are of the mechanism that the run would get
		o.Namespaces = core.ModeAuto
	}
	if err := r.examineFeatures(inside); err != nil {
		return err
	}
	support, err := probe(&o)
	r.Backend, r.ABI, r.Guard = support.Mechanism, support.ABI, support.Guard
	for _, gap := range core.Gaps() {
		// The other gaps open only if a run asks for their restriction.
		ofRestriction := gap != core.GapMetadata && gap != core.GapTruncate
		if slices.Contains(support.Gaps, gap) || ofRestriction && slices.Contains(r.run.Gaps, gap) {
			r.Gaps = append(r.Gaps, Gap{Name: gap, Accepted: slices.Contains(accepted, gap), Fix: gapFixes[gap]})
		}
	}
	if err != nil {
		return err
	}

	before := snapshot(outside)
	results, err := attemptContained(o, inside, outside)
	if err != nil {
		return err
	}
	after, possible := snapshot(outside), attemptAll(control)
	for i, c := range changes {
		trial := Trial{Op: c.op, Inside: notTried, Outside: notTried}
		if possible[i] {
			trial.Inside, trial.Outside = result(results[0][i]), result(results[1][i] || before[i] != after[i])
		}
		r.Trials = append(r.Trials, trial)
		if trial.Outside == allowed && !slices.Contains(support.Gaps, c.gap) {
			err = fmt.Errorf("%s succeeded outside the root; do not rely on contain on this machine", c.op)
		} else if trial.Inside == refused {
			// Landlock's first ABI cannot tell a rename within the root from one out of it.
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s fails even inside the root; a newer kernel or another file system may help", c.op))
		}
	}
	return err
}

// probe accepts each open gap in o, so that the trials show what it lets through.
func probe(o *ralphint.Options) (core.Support, error) {
	for {
		plan, err := ralphint.NewPlan(&exec.Cmd{}, *o)
		if err != nil {
			return core.Support{}, err
		}
		support, err := plan.Probe()
		var open *core.GapError
		if !errors.As(err, &open) || slices.Contains(o.AcceptGaps, open.Gap) {
			return support, err
		}
		o.AcceptGaps = append(o.AcceptGaps, open.Gap)
	}
}

func attemptContained(o ralphint.Options, dirs ...string) (results [][]bool, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.Command(self, append([]string{Subcommand}, dirs...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	process, err := ralphint.Start(ctx, cmd, o)
	if err != nil {
		return nil, err
	}
	if err := process.Wait(); err != nil {
		return nil, fmt.Errorf("the contained trials ended with %w: %s", err, stderr.String())
	}
	err = json.Unmarshal([]byte(stdout.String()), &results)
	return results, err
}

func result(happened bool) Result {
	if happened {
		return allowed
	}
	return refused
}
