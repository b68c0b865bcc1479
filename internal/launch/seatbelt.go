package launch

import (
	"context"
	"os/exec"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
)

func startSeatbelt(p core.Policy, cmd *exec.Cmd, watch func(core.Refusal)) (ended func() error, err error) {
	wrap, ended := darwin.Backend{}.Wrap, func() error { return nil }
	if watch != nil {
		watcher := new(darwin.Watcher)
		wrap, ended = watcher.Wrap, func() error {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			defer cancel()
			return watcher.Refusals(ctx, watch)
		}
	}
	name, args, err := wrap(p, cmd.Path, cmd.Args[min(1, len(cmd.Args)):])
	if err != nil {
		return nil, err
	}
	cmd.Path, cmd.Args = name, append([]string{name}, args...)
	return ended, cmd.Start()
}
