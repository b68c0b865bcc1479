package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/ralphint/contain"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_POOL") != "" {
		main()
		return
	}
	m.Run()
}

// runPool runs tasks that are shell scripts, and returns the sorted results.
func runPool(t *testing.T, deadline time.Duration, tasks ...string) (work string, results []string, notices string) {
	if !contain.Available() && os.Getenv("CI") != "true" {
		t.Skip("this machine cannot contain a command")
	}
	dir := t.TempDir()
	work = dir + "/work"
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "BE_THE_POOL=1", "GIT_CONFIG_NOSYSTEM=1"}
	create := exec.Command("git", "init", "--quiet", dir+"/repo")
	create.Env = env
	if err := create.Run(); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(os.Args[0], "-repo", dir+"/repo", "-work", work, "-deadline", deadline.String(), "--", "sh", "-c")
	cmd.Env, cmd.Stdin, cmd.Stderr = env, strings.NewReader(strings.Join(tasks, "\n")), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return work, slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(string(out)), "\n"))), stderr.String()
}

func TestEightAgentsWorkAtOnceAndOnlyInTheirOwnCheckouts(t *testing.T) {
	const meet = `touch here; until [ $(ls ../*/here | wc -l) = 8 ]; do sleep 0.05; done; `
	tasks := slices.Repeat([]string{meet + "echo work >result"}, agents)
	tasks[5] = meet + "sleep 600 &"
	tasks[6] = meet + "exit 3"
	tasks[7] = meet + "touch ../task-1/stray; true"
	work, results, notices := runPool(t, 2*time.Minute, tasks...)

	var want []string
	for i := range agents {
		want = append(want, fmt.Sprintf("task-%d: done", i+1))
	}
	want[6] = "task-7: failed: exit status 3"
	if !slices.Equal(results, want) || !strings.Contains(notices, "task-6: ended what the command left running") {
		t.Errorf("got %q and %q", results, notices)
	}
	written, _ := filepath.Glob(work + "/*/result")
	strays, _ := filepath.Glob(work + "/*/stray")
	if len(written) != 5 || len(strays) != 0 {
		t.Errorf("the agents wrote %q and %q", written, strays)
	}
	var event ralphint.Event
	log, _ := os.ReadFile(work + "/events.jsonl")
	refusals := slices.DeleteFunc(slices.Collect(bytes.Lines(log)), func(line []byte) bool { return bytes.Contains(line, []byte(ralphint.EventRunEnded)) })
	err := json.Unmarshal(slices.Concat(refusals...), &event)
	if err != nil || event.TaskID != "task-8" || !strings.HasSuffix(event.Payload.Path, "/task-1/stray") {
		t.Errorf("the events are %s: %v", log, err)
	}
}

func TestAnAgentThatHangsIsEndedAtItsDeadline(t *testing.T) {
	_, results, _ := runPool(t, 100*time.Millisecond, "exec sleep 600")
	if !slices.Equal(results, []string{"task-1: timed out"}) {
		t.Errorf("got %q", results)
	}
}
