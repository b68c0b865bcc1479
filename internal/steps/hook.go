package steps

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
)

const (
	// A hook waits this long for its save, which goes on without it. Nothing
	// depends on the save at a stop, and codex allows that hook only three seconds.
	hookPatience = 10 * time.Second
	stopPatience = 2 * time.Second

	// transcriptInterval is how often a turn's transcript is read for an interruption.
	transcriptInterval = 500 * time.Millisecond

	longestInput = 16 << 20
	longestText  = 500
)

// A hookCall is a report, and the id of the agent's process that made it.
type hookCall struct {
	catalog.Report
	Process string
}

// RunHook is the program of an agent's hook, given the arguments after [catalog.HookFlag].
// It has no error to return, since nothing may disturb the agent. The process must end after it.
func RunHook(e environ.Env, args []string, input io.Reader) {
	if len(args) != 2 {
		return
	}
	moment, patience := catalog.Moment(args[0]), hookPatience
	if moment == catalog.AtStop {
		patience = stopPatience
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	go func() { // a read of the input cannot be cancelled
		defer cancel()
		report, isNews := catalog.ReadReport(moment, io.LimitReader(input, longestInput))
		if client, isInside := Inside(e); isInside && isNews {
			report.Text = shorten(report.Text)
			_, _ = client.ask(ctx, request{Hook: &hookCall{Report: report, Process: args[1]}})
		}
		_, _ = io.Copy(io.Discard, input) // an agent takes a broken pipe for a failure
	}()
	<-ctx.Done()
}

func shorten(text string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + "..."
}

// hook saves if the call marks a change in who is at work, or on what.
func (r *Recorder) hook(ctx context.Context, call hookCall) (err error) {
	if cause, isDue := r.workers.note(call); isDue {
		_, err = r.save(ctx, cause, shorten(call.Text))
	}
	return err
}

// lookForInterruption ends the turn that is going on, if its transcript shows that the user has.
func (r *Recorder) lookForInterruption(ctx context.Context) {
	turn := r.workers.turn
	if catalog.IsInterrupted(readEnd(turn.Transcript), r.workers.turnSeen) {
		stop := catalog.Report{Moment: catalog.AtStop, Session: turn.Session}
		_ = r.hook(ctx, hookCall{Report: stop, Process: turn.Process}) // Stop reports the error
	}
}

// readEnd returns the last bytes of a regular file. The command has named it, so it may be anything.
func readEnd(path string) []byte {
	const most = 64 << 10
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	end := make([]byte, min(most, info.Size()))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end))) // what it could read is all there is to go by
	return end[:n]
}
