package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/fspath"
)

// claude keeps its login, its trusted folders and its MCP servers in ~/.claude.json.
// It saves by making a lock and a new file beside it, which only a grant of the whole
// home would allow. If ~/.claude/.config.json exists, claude uses that instead, with
// or without contain, so one move mends every later run.
const (
	claudeUsualConfig = "~/.claude.json"
	claudeInnerConfig = "~/.claude/.config.json"
)

// checkClaudeConfig warns if claude cannot save its config, and offers to move it.
func checkClaudeConfig(c Call) Verdict {
	usual, inner := c.Env.Expand(claudeUsualConfig), c.Env.Expand(claudeInnerConfig)
	isMoved := c.Env.Get("CLAUDE_CONFIG_DIR") != "" || !fspath.IsMissing(inner)
	if isMoved {
		return Verdict{}
	}
	step := "mv " + claudeUsualConfig + " " + claudeInnerConfig
	question := "Move it to " + claudeInnerConfig + ", where claude finds it with or without contain, and leave a symlink?"
	info, err := os.Lstat(usual)
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		step = "mkdir -p ~/.claude && echo {} > " + claudeInnerConfig
		question = "Create " + claudeInnerConfig + ", which claude then uses instead, with or without contain?"
	}
	const problem = "claude cannot save " + claudeUsualConfig + " here, so it would forget its login and the folders that you trust"
	v := Verdict{Notices: []string{problem + "; to mend that for good, set CLAUDE_CONFIG_DIR, or run: " + step}}
	v.Once = []string{v.Notices[0]}

	// A symlink is the user's own arrangement, and a headless run may be a script's.
	canMove := isNew || err == nil && info.Mode().IsRegular()
	if canMove && c.canWrite(inner) && !c.line.has("-p", "--print") {
		v.Offer = &Offer{
			Question: problem + ". " + question + " Contained commands can then change it, as they can claude's other settings.",
			Apply:    func() ([]string, error) { return c.Args, moveClaudeConfig(usual, inner) },
		}
		v.Once = append(v.Once, v.Offer.Question)
	}
	return v
}

// moveClaudeConfig renames the file, so that at every moment it exists once, and whole.
func moveClaudeConfig(usual, inner string) error {
	if err := os.MkdirAll(filepath.Dir(inner), 0o700); err != nil {
		return err
	}
	if _, err := os.Lstat(inner); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot move %q, because %q is in the way; keep the one that you want there", usual, inner)
	}
	err := os.Rename(usual, inner)
	if errors.Is(err, fs.ErrNotExist) {
		err = createEmptyObject(inner)
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was changed, so move the file yourself", err)
	}
	// For sessions that are running, and for other programs that look there.
	return os.Symlink(filepath.Join(".claude", filepath.Base(inner)), usual)
}

func createEmptyObject(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("{}\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // claude would take an empty file for a corrupt one
	}
	return nil
}
