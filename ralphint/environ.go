package ralphint

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/contain/contain/ralphint/internal/draft"
)

// environ is the world as the command will see it, which need not be ours.
type environ struct {
	vars []string
	dir  string
	home string
}

func environOf(cmd *exec.Cmd) environ {
	e := environ{vars: cmd.Environ(), dir: cmd.Dir}
	if e.home = e.get("HOME"); e.home == "" {
		e.home, _ = os.UserHomeDir()
	}
	return e
}

func (e environ) get(name string) string {
	for _, v := range slices.Backward(e.vars) {
		if key, value, _ := strings.Cut(v, "="); key == name {
			return value
		}
	}
	return ""
}

// expand replaces a leading ~. Without a home the path stays relative, and is refused.
func (e environ) expand(path string) string {
	if e.home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return e.home + path[1:]
	}
	return path
}

// place returns the path that a tool's setting names, or else the tool's default.
func (e environ) place(setting, fallback string) string {
	if setting == "" {
		return e.expand(fallback)
	}
	if setting = e.expand(setting); filepath.IsAbs(setting) {
		return setting
	}
	dir, _ := filepath.Abs(e.dir)
	return draft.Join(dir, setting)
}

// path is place for a setting that is an environment variable.
func (e environ) path(variable, fallback string) string { return e.place(e.get(variable), fallback) }

// userDir is os.UserCacheDir or os.UserConfigDir for the command.
func (e environ) userDir(xdgVariable, xdgDefault, onMac string) string {
	if runtime.GOOS == "darwin" {
		return e.expand("~/Library/" + onMac)
	}
	return e.path(xdgVariable, xdgDefault)
}

func (e environ) cacheDir() string { return e.userDir("XDG_CACHE_HOME", "~/.cache", "Caches") }

// goSetting reads a variable as the go command does: `go env -w` is the fallback.
func (e environ) goSetting(name string) string {
	if value := e.get(name); value != "" || e.get("GOENV") == "off" {
		return value
	}
	return setting(e.path("GOENV", e.userDir("XDG_CONFIG_HOME", "~/.config", "Application Support")+"/go/env"), name)
}

func (e environ) npmCache() string {
	value := cmp.Or(e.get("npm_config_cache"), e.get("NPM_CONFIG_CACHE"), e.npmValue(setting(e.expand("~/.npmrc"), "cache")))
	return e.place(value, "~/.npm")
}

// npmValue reads a value in an .npmrc as npm does: without its quotes or its
// comment, and with each ${NAME} that is set replaced. ${NAME?} may be unset.
func (e environ) npmValue(text string) (value string) {
	if n := len(text); n > 1 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		text = text[1 : n-1]
	} else if i := strings.IndexAny(text, ";#"); i >= 0 {
		text = strings.TrimSpace(text[:i])
	}
	for {
		before, rest, _ := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return value + text
		}
		name, optional := strings.CutSuffix(name, "?")
		replacement := e.get(name)
		if replacement == "" && !optional {
			replacement = "${" + name + "}"
		}
		value, text = value+before+replacement, after
	}
}

// setting returns the last value of key in a file of key=value lines.
func setting(file, key string) (value string) {
	for line := range bytes.Lines(peek(file)) {
		if k, v, ok := bytes.Cut(line, []byte("=")); ok && string(bytes.TrimSpace(k)) == key {
			value = string(bytes.TrimSpace(v))
		}
	}
	return value
}

// peek returns the start of another program's file, or nil. A provider may
// have put anything there, so it never waits on a FIFO or reads a device.
func peek(path string) []byte {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(f, 1<<20))
	return data
}
