package catalog

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// These find the sockets that a Place cannot express.

// sshIdentityAgents returns the agents that the user's ssh config names, as password managers ask.
func sshIdentityAgents(site Site) (paths []string) {
	for line := range strings.Lines(peekText("~/.ssh/config", site.Env)) {
		line = strings.TrimSpace(line)
		if i := strings.IndexAny(line, " \t="); i > 0 && strings.EqualFold(line[:i], "IdentityAgent") {
			path := strings.NewReplacer("%d", site.Env.Home, `\ `, " ").Replace(strings.Trim(line[i:], " \t=\"'"))
			paths = append(paths, site.Env.Expand(os.Expand(path, site.Env.Get)))
		}
	}
	return paths
}

// gpgAgent returns the sockets that signing needs. With another home than the
// usual one, gpg puts them in a subdirectory that is named by a hash.
func gpgAgent(site Site) (paths []string) {
	dirs := []string{gpgHome.In(site.Env), fmt.Sprintf("/run/user/%d/gnupg", os.Getuid())}
	if site.Env.Get("GNUPGHOME") != "" {
		hashed, _ := filepath.Glob(dirs[1] + "/d.*")
		dirs = append(dirs, hashed...)
	}
	for _, dir := range dirs {
		paths = append(paths, dir+"/S.gpg-agent", dir+"/S.keyboxd")
	}
	return paths
}

var (
	gitSigning = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^\s*(signingkey\s*=|gpgsign\s*(=\s*"?(true|yes|on|1)\b|$))`)
	})
	gitInclude = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^\s*path\s*=\s*"?([^"\r\n]+)`) })
)

// gpgAgentIfSigning goes by the user's git config and the files that it includes.
// The repository's own does not count, since a command can write that.
func gpgAgentIfSigning(site Site) []string {
	if sockets := gpgAgent(site); !slices.ContainsFunc(sockets, IsSocket) {
		return nil
	}
	for _, file := range pathsIn(site.Env, []Place{"${GIT_CONFIG_GLOBAL:-~/.gitconfig}", xdgConfig + "/git/config"}) {
		text := string(fspath.Peek(file))
		for _, include := range gitInclude().FindAllStringSubmatch(text, -1) {
			text += "\n" + string(fspath.Peek(fspath.Join(filepath.Dir(file), site.Env.Expand(strings.TrimSpace(include[1])))))
		}
		if gitSigning().MatchString(text) {
			return gpgAgent(site)
		}
	}
	return nil
}

// displays returns the sockets of DISPLAY and WAYLAND_DISPLAY.
func displays(site Site) (paths []string) {
	if name := site.Env.Get("WAYLAND_DISPLAY"); name != "" {
		paths = append(paths, fspath.Join(site.Env.Get("XDG_RUNTIME_DIR"), name))
	}
	if display := site.Env.Get("DISPLAY"); filepath.IsAbs(display) { // as XQuartz has it
		paths = append(paths, display)
	}
	return append(paths, x11Socket(site.Env))
}

func x11Socket(e environ.Env) string {
	display, isLocal := strings.CutPrefix(strings.TrimPrefix(e.Get("DISPLAY"), "unix"), ":")
	if number, _, _ := strings.Cut(display, "."); isLocal {
		return "/tmp/.X11-unix/X" + number
	}
	return ""
}

// AbstractSockets returns those that must stay open, as "@NAME". X11's clients try
// the display's abstract socket first, and give up if that is refused.
func AbstractSockets(e environ.Env, withBus bool) (names []string) {
	if runtime.GOOS != "linux" {
		return nil
	}
	if socket := x11Socket(e); socket != "" {
		names = append(names, "@"+socket)
	}
	if name := busField(e.Get(BusVariable), "abstract"); name != "" && withBus {
		names = append(names, "@"+name)
	}
	return names
}

func gitMonitor(site Site) []string { return []string{site.Root + "/.git/fsmonitor--daemon.ipc"} }

func tmuxServer(site Site) []string {
	socket, _, _ := strings.Cut(site.Env.Get("TMUX"), ",")
	return []string{socket}
}

// unixAddresses returns a Find for variables that hold unix:PATH or unix://PATH.
func unixAddresses(variables ...string) func(Site) []string {
	return func(site Site) (paths []string) {
		for _, name := range variables {
			if path, isUnix := strings.CutPrefix(site.Env.Get(name), "unix:"); isUnix {
				paths = append(paths, strings.TrimPrefix(path, "//"))
			}
		}
		return paths
	}
}

// BusVariable holds the address of the session bus.
const BusVariable = "DBUS_SESSION_BUS_ADDRESS"

// BusAddress returns the D-Bus address of a socket.
func BusAddress(socket string) string {
	return "unix:path=" + strings.NewReplacer("%2F", "/", "+", "%20", "~", "%7E").Replace(url.QueryEscape(socket))
}

// SessionBusSocket returns the path in the address of the session bus, or "".
func SessionBusSocket(e environ.Env) string { return busField(SessionBus(e), "path") }

func sessionBusSocket(site Site) []string { return []string{SessionBusSocket(site.Env)} }

// busField returns a field of an address such as unix:path=/run/bus,guid=1234.
func busField(address, key string) string {
	for _, field := range strings.FieldsFunc(address, func(r rune) bool { return r == ',' || r == ';' }) {
		if value, found := strings.CutPrefix(strings.TrimPrefix(field, "unix:"), key+"="); found {
			value, _ = url.PathUnescape(value)
			return value
		}
	}
	return ""
}

// NeedsKeyring reports whether a provider would look for its login in the keyring.
func NeedsKeyring(provider string, e environ.Env) bool {
	switch provider {
	case "copilot":
		return e.Get("COPILOT_GITHUB_TOKEN")+e.Get("GH_TOKEN")+e.Get("GITHUB_TOKEN") == ""
	case "codex":
		store := tomlKey("${CODEX_HOME:-~/.codex}/config.toml", "cli_auth_credentials_store")(e)
		return store == "keyring" || store == "auto"
	case "gemini":
		return e.Get("GEMINI_API_KEY")+e.Get("GOOGLE_API_KEY") == "" && fspath.IsMissing(Place("${GEMINI_CLI_HOME:-~}/.gemini/oauth_creds.json").In(e))
	}
	return false
}
