package launch

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/steps"
	"github.com/contain/contain/internal/term"
)

// wrapFlag begins the arguments of a line from [Wrap].
const wrapFlag = "--contain-run"

// Wrap returns a command line on which this program does what `contain run --root
// ROOT --write PATH...` does. The run is planned when the line is started, for the
// environment and directory that it has then. What would refuse it here is an error now.
func Wrap(root string, writable []string, name string, args []string) (string, []string, error) {
	cmd := &exec.Cmd{Args: slices.Concat([]string{name}, args)}
	p, err := Plan(cmd, config.Options{ContainmentRoot: root, ContainmentWritePaths: writable})
	if err == nil {
		err = p.Admit(plan.Unsupported())
	}
	if err == nil { // for what the backend knows in advance
		_, _, err = plan.Backend().Wrap(p.Policy, name, args)
	}
	if err != nil {
		return "", nil, err
	}
	program, err := core.LookPath(name)
	if err != nil {
		return "", nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return "", nil, fmt.Errorf("%w: cannot find this program: %s", core.ErrContainmentUnavailable, err.Error())
	}
	line := []string{wrapFlag, "--root", p.Root, "--program", program}
	for _, path := range writable {
		line = append(line, "--write", path)
	}
	return self, slices.Concat(line, []string{"--"}, cmd.Args), nil
}

// RunHelperOrReturn lets this program be started again, for a line from [Wrap], as
// a run's supervisor or as an agent's hook. In such a process it does not return.
// Public packages call it in init, so that importing one is enough.
func RunHelperOrReturn() {
	if len(os.Args) > 1 && os.Args[1] == catalog.HookFlag {
		steps.RunHook(environ.Own(), os.Args[2:], os.Stdin)
		os.Exit(0)
	}
	handled, err := MaybeRunHelper(os.Args)
	if !handled && len(os.Args) > 1 && os.Args[1] == wrapFlag {
		handled, err = true, runWrapped(os.Args[2:])
	}
	if handled {
		term.Say("%v", err)
		os.Exit(core.ExitCode(err))
	}
}

// runWrapped returns only if the launch failed. It prints no notices, since its
// caller takes all output for the command's.
func runWrapped(args []string) error {
	var o config.Options
	var cmd exec.Cmd
	flags := flag.NewFlagSet(wrapFlag, flag.ContinueOnError)
	flags.StringVar(&o.ContainmentRoot, "root", "", "")
	flags.StringVar(&cmd.Path, "program", "", "")
	flags.Func("write", "", func(path string) error {
		o.ContainmentWritePaths = append(o.ContainmentWritePaths, path)
		return nil
	})
	if err := flags.Parse(args); err != nil || o.ContainmentRoot == "" || flags.NArg() == 0 {
		return errors.New("malformed arguments of " + wrapFlag + "; use the line that Wrap returns")
	}
	cmd.Args = flags.Args()
	p, err := Plan(&cmd, o)
	if err != nil {
		return err
	}
	status, err := Supervise(&cmd, p)
	if err == nil {
		Exit(status)
	}
	return err
}
