//go:build providers && linux

package providers

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var hookedTUIs = []cli{claudeTUI, codexTUI, copilotTUI, opencodeTUI}

var stateDirs = map[string]string{"claude": ".claude", "codex": ".codex", "copilot": ".copilot", "opencode": ".local/share/opencode"}

// addOwnHook gives the user a hook that logs each prompt. It returns the log, and the settings that name the hook.
func (u *turn) addOwnHook() (log string, settings map[string]string) {
	log = filepath.Join(u.home, stateDirs[u.cli.name], "own-hook.log")
	command := "cat >>" + log
	hooks := fmt.Sprintf(`"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": %q}]}]}`, command)
	switch u.cli.name {
	case "claude":
		settings = map[string]string{".claude/settings.json": `{"skipDangerousModePermissionPrompt": true, ` + hooks + "}"}
	case "codex":
		settings = map[string]string{".codex/hooks.json": "{" + hooks + "}"}
		hash := sha256.Sum256(fmt.Appendf(nil, `{"event_name":"user_prompt_submit","hooks":[{"async":false,"command":%q,"timeout":600,"type":"command"}]}`, command))
		trust := fmt.Sprintf("\n[hooks.state.\"%s/.codex/hooks.json:user_prompt_submit:0:0\"]\ntrusted_hash = \"sha256:%x\"\n", u.home, hash)
		u.writeAll(u.home, map[string]string{".codex/config.toml": u.cli.homeFiles[".codex/config.toml"] + trust})
	case "copilot":
		settings = map[string]string{".copilot/hooks/own.json": fmt.Sprintf(`{"version": 1, "hooks": {"userPromptSubmitted": [{"type": "command", "bash": %q}]}}`, command)}
	case "opencode":
		settings = map[string]string{"own.js": fmt.Sprintf(`import { appendFileSync } from "node:fs"
			export const Own = async () => ({ "chat.message": async (_, output) => appendFileSync(%q, JSON.stringify(output)) })`, log)}
		u.env = append(u.env, fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"plugin": ["file://%s/own.js"]}`, u.home))
	}
	u.writeAll(u.home, settings)
	return log, settings
}

// scriptTask has the model ask for one command.
func (u *turn) scriptTask(command string) {
	u.task = &task{marker: command, args: object{u.cli.argument: command, "description": "Run a command"}}
	u.model.task.Store(u.task)
}

func (u *turn) openUnderDev() *terminal {
	u.Helper()
	t := u.openCLI(containDev...)
	t.acceptSetUp()
	t.trustFolder()
	t.awaitReady()
	return t
}

func (t *terminal) submit(prompt string) {
	t.Helper()
	t.press(func() bool { return t.shows(prompt) }, "-l", prompt)
	t.press(t.task.started.Load, "Enter")
}

// ask types a prompt, for which the model runs a command, and waits until the agent is idle again.
func (t *terminal) ask(prompt, command string) {
	t.Helper()
	t.scriptTask(command)
	before := t.idleSaves()
	t.submit(prompt)
	t.await("the end of the turn", func() bool { return t.task.finished.Load() && t.idleSaves() > before })
}

// idleSaves reads the store, since no command shows a save that ended no step.
func (u *turn) idleSaves() int {
	logs, _ := filepath.Glob(filepath.Join(u.home, ".local/state/contain/checkpoints/runs/*.saves"))
	return strings.Count(readAll(logs...), `"cause":"idle"`)
}

func readAll(paths ...string) (text string) {
	for _, path := range paths {
		data, _ := os.ReadFile(path) // a missing file has no text
		text += string(data)
	}
	return text
}

// typeInShell runs a line outside the agent, and returns it with its output.
func (u *turn) typeInShell(line string) string {
	u.Helper()
	r := u.execute("sh", "-c", "exec 2>&1; "+line)
	if r.code != 0 {
		u.Fatalf("%s: %v", line, r)
	}
	u.Logf("%s\n%s", line, r.stdout)
	return "$ " + line + "\n" + r.stdout
}

// wantTexts checks files in the checkout. One that is to be missing has no text.
func (u *turn) wantTexts(files map[string]string) {
	u.Helper()
	for name, want := range files {
		if got := readAll(filepath.Join(u.root, name)); got != want {
			u.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestUndoOfOnePromptWhileTheAgentIsOpen(t *testing.T) {
	each(t, hookedTUIs, func(u *turn) {
		log, settings := u.addOwnHook()
		t := u.openUnderDev()
		t.tmux("resize-window", "-x", fmt.Sprint(screenColumns), "-y", fmt.Sprint(screenRows))

		var film recording
		ask := func(prompt, command string) {
			t.ask(prompt, command)
			t.await("the answer", func() bool { return t.shows(finalAnswer) && !t.shows("Stop hook") })
			film.add(2, "contain dev -- claude    (with a scripted model)", t.String())
		}
		prompts := []string{"Write the parser", "Tidy up", "Add a licence"}
		ask(prompts[0], "echo parser | tee parser.go")
		ask(prompts[1], "rm parser.go")
		edit := u.typeInShell("echo mine >notes.md")
		film.add(2, "Meanwhile you edit a file", edit)
		ask(prompts[2], "echo free | tee LICENSE")
		u.wantTexts(map[string]string{"parser.go": ""})

		screen := edit + u.typeInShell("ls") + u.typeInShell("contain changes --steps")
		film.add(5, "The second prompt deleted the parser. claude is still open", screen)
		story := regexp.MustCompile(`(?s)Write the parser.*tee parser.go.*Tidy up\n *(\d+) [^\n]*rm parser.go.*yours.*Add a licence.*tee LICENSE`).FindStringSubmatch(screen)
		if story == nil {
			u.Fatal("the steps do not tell the story")
		}
		screen += u.typeInShell("contain undo --yes ."+story[1]) + u.typeInShell("ls")
		film.add(7, "Undo of that step brings it back, and keeps your edit and the third prompt's work", screen)
		u.wantTexts(map[string]string{"parser.go": "parser\n", "notes.md": "mine\n", "LICENSE": "free\n"})
		if *recordingFile != "" && u.cli.name == "claude" {
			must(u.T, film.save(*recordingFile, u.root))
		}
		if t.hasEnded() || strings.Contains(strings.ToLower(t.String()), "hook") {
			u.Errorf("the agent has ended, or speaks of hooks:\n%s", t)
		}

		t.quit()
		t.wantNoAlarm(t.String())
		u.wantQuietState()
		u.typeInShell("contain undo --yes")
		u.wantTexts(map[string]string{"parser.go": "", "notes.md": "mine\n", "LICENSE": ""})
		for _, prompt := range prompts {
			if !strings.Contains(readAll(log), prompt) {
				u.Errorf("the user's own hook missed %q", prompt)
			}
		}
		for name, want := range settings {
			if got := readAll(filepath.Join(u.home, name)); got != want {
				u.Errorf("%s has become %q", name, got)
			}
		}
		if r := u.execute("grep", "-rlE", "contain-(hook|steps)|session-flags", "--include=config.*", "--include=settings.json", "--include=opencode.json*", u.home); r.stdout != "" {
			u.Errorf("the hooks have stayed in settings: %v", r)
		}
	})
}

// wantQuietState fails if the last run, or any of its steps, names a path in the home.
func (u *turn) wantQuietState() {
	u.Helper()
	report := u.typeInShell("contain changes && n=1 && while contain changes .$n 2>/dev/null; do n=$((n+1)); done")
	if strings.Contains(report, "~/") || strings.Contains(report, u.home) {
		u.Errorf("a routine turn's report names the agent's state:\n%s", report)
	}
}

func TestAWipedHomeIsUndone(t *testing.T) {
	each(t, []cli{claude, codex, copilot, opencode}, func(u *turn) {
		for range 2 { // the second finds what the first has left, and may clean it up
			r := u.run(containDev...)
			u.wantCompleted(r, true)
			u.wantQuietState()
		}
		if steps := u.typeInShell("contain changes --steps"); !strings.Contains(steps, prompt) || !strings.Contains(steps, "echo written") {
			u.Error("the steps have no labels")
		}
		precious := filepath.Join(u.home, stateDirs[u.cli.name], "memory", "facts.md")
		u.write(precious, "facts")
		before := strings.Fields(u.execute("find", filepath.Join(u.home, stateDirs[u.cli.name]), "-name", "*.jsonl", "-o", "-name", "*.db", "-o", "-name", "*.sqlite").stdout)

		// Some agents refuse this command if they see it. The home is the test's own.
		u.write(filepath.Join(u.root, "clean.sh"), fmt.Sprintf(`test "$HOME" = %q && rm -rf ~`, u.home))
		u.scriptTask("sh clean.sh")
		if r := u.execute(u.commandLine(containDev...)...); readAll(precious) != "" {
			u.Fatalf("the state was not wiped: %v", r)
		}
		// A log or a database that the agent has begun anew is named and left, for which undo exits with 1.
		u.typeInShell("contain undo --yes || test $? = 1")
		for _, path := range before {
			if _, err := os.Lstat(path); err != nil {
				u.Errorf("%s has not come back", path)
			}
		}
		if readAll(precious) != "facts" {
			u.Error("the agent's memory has not come back")
		}
		u.wantCompleted(u.run(containDev...), true)
	})
}

func TestAnAgentWorksAndReportsItsStepsWithSecretsHidden(t *testing.T) {
	each(t, []cli{claude, codex, copilot, opencode}, func(u *turn) {
		u.write(filepath.Join(u.home, ".aws", "credentials"), "sesame")
		u.write(filepath.Join(u.root, ".env"), "sesame")
		u.write(filepath.Join(u.root, "look.sh"), "cat .env ~/.aws/credentials >seen; echo ran >>seen")
		u.scriptTask("sh look.sh first")
		u.execute(u.commandLine(containDev...)...)
		u.wantTexts(map[string]string{"seen": "sesamesesameran\n"}) // the control

		u.scriptTask("sh look.sh second")
		u.execute(u.commandLine("contain", "dev", "--hide", ".env", "--with", "hide-secrets", "--")...)
		u.wantTexts(map[string]string{"seen": "ran\n"})
		if steps := u.typeInShell("contain changes --steps"); !strings.Contains(steps, prompt) {
			u.Error("the steps have no labels")
		}
	})
}

func TestHooksLeaveSubcommandsAlone(t *testing.T) {
	each(t, []cli{claude, codex, copilot, opencode}, func(u *turn) {
		for _, args := range [][]string{{"--version"}, {"mcp", "list"}} {
			line := append([]string{u.cli.name}, args...)
			contained := u.execute(append([]string{"contain", "dev", "--"}, line...)...)
			if bare := u.execute(line...); contained.code != 0 || contained.stdout != bare.stdout {
				u.Errorf("%q gave %v\nbut without contain %v", line, contained, bare)
			}
		}
	})
}
