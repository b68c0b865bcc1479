package darwin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/contain/contain/core"
)

const (
	maxLogLine = 64 << 10 // a refusal takes a few KiB; longer lines are crash-style reports
	maxRepeats = 1 << 20
)

// denial matches a kernel message, less its tag: repeats, process, pid, operation and target.
var denial = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(\d+) duplicate reports? for )?Sandbox: (.*?)\((\d+)\) deny(?:\(\d+\))? (\S+)(?: (.*))?$`)
})

// operations maps what the profile denies. Seatbelt does not tell mkdir from
// create, rename from remove or create, or truncate from write.
var operations = map[string]core.Op{
	"file-write-data":       core.OpWrite,
	"file-write-create":     core.OpCreate,
	"file-write-unlink":     core.OpRemove,
	"file-write-mode":       core.OpChmod,
	"file-write-setugid":    core.OpChmod,
	"file-write-acl":        core.OpChmod,
	"file-write-owner":      core.OpChown,
	"file-write-times":      core.OpTimes,
	"file-write-xattr":      core.OpXattr,
	"file-write-finderinfo": core.OpXattr,
	"file-write-flags":      core.OpFlags,
	"file-link":             core.OpLink,
	"file-mount":            core.OpMount,
	"file-unmount":          core.OpMount,
}

// showLog reports the refusals that carry tag.
func showLog(ctx context.Context, program, tag string, since time.Time, report func(core.Refusal)) error {
	cmd := exec.CommandContext(ctx, program, "show", "--style", "ndjson",
		"--start", since.Add(-time.Second).Format("2006-01-02 15:04:05-0700"),
		"--predicate", `eventMessage CONTAINS "`+tag+`"`)
	var stderr strings.Builder
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readErr := parseLog(stdout, tag, report)
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w: %q", err, excerpt([]byte(stderr.String())))
	}
	return readErr
}

// parseLog reads one JSON object a line, and skips whatever else the log prints.
func parseLog(r io.Reader, tag string, report func(core.Refusal)) error {
	lines := bufio.NewReaderSize(r, maxLogLine)
	for {
		// The pieces of an overlong line are not whole objects, so they are skipped too.
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var event struct{ EventMessage string }
		if json.Unmarshal(line, &event) == nil {
			refusal, count := parseMessage(event.EventMessage, tag)
			for range count {
				report(refusal)
			}
		}
	}
}

// parseMessage returns a refusal and how often it happened: 0 for any other message.
func parseMessage(message, tag string) (core.Refusal, int) {
	// The tag follows on its own line or after a space. Only that one byte goes,
	// since a file name can end in either.
	message, tagged := strings.CutSuffix(strings.TrimRight(message, "\n"), tag)
	if !tagged || message == "" {
		return core.Refusal{}, 0
	}
	match := denial().FindStringSubmatch(message[:len(message)-1])
	if match == nil {
		return core.Refusal{}, 0
	}
	refusal := core.Refusal{Op: core.OpWrite, Process: match[2]}
	refusal.PID, _ = strconv.Atoi(match[3])
	if op, known := operations[match[4]]; known {
		refusal.Op = op
	}
	if strings.HasPrefix(match[5], "/") {
		refusal.Path = match[5]
	}
	repeats, _ := strconv.Atoi(match[1])
	return refusal, min(max(repeats, 1), maxRepeats)
}
