package learn

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Never proposed, because they hold credentials or code that runs unconfined
// later. Each name is guarded as ~/.NAME and as NAME under every XDG directory.
var guardedNames = []string{
	"ssh", "gnupg", "gpg", "aws", "azure", "gcloud", "kube", "docker", "containers", "helm", "oci", "doctl", "gh", "hub", "glab-cli",
	"op", "1Password", "password-store", "pki", "keyrings", "kwalletd", "netrc", "npmrc", "pypirc", "vault-token", "terraform.d",
	"rclone", "sops", "age", "m2", "gradle", "cargo", "gem", "mozilla", "google-chrome", "chromium", "secrets", "credentials",
	"git", "gitconfig", "git-credentials", "contain",
	"profile", "profile.d", "bash", "bashrc", "bashrc.d", "bash_profile", "bash_login", "bash_logout", "bash-completion",
	"zsh", "zshrc", "zshrc.d", "zshenv", "zprofile", "zlogin", "oh-my-zsh", "fish", "nushell", "cshrc", "tcshrc", "direnv",
	"autostart", "systemd", "environment.d", "applications", "bin", "vim", "nvim", "emacs", "emacs.d", "tmux",
}

// places knows where applications keep their state. Its paths are resolved.
type places struct {
	home    string
	shared  []string // the XDG directories
	guarded []string // nothing inside or above these is proposed
	code    []string // nothing above these is proposed
}

func findPlaces() (places, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return places{}, err
	}
	p := places{home: resolve(home)}
	for variable, fallback := range map[string]string{
		"XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state",
	} {
		// Not every program follows the variable, so the default counts as well.
		p.shared = append(p.shared, resolve(filepath.Join(home, fallback)))
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			p.shared = append(p.shared, resolve(dir))
		}
	}
	for _, name := range guardedNames {
		for _, dir := range p.named(name) {
			p.guarded = append(p.guarded, dir, resolve(dir))
		}
	}
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), os.Getenv("ZDOTDIR"), os.Getenv("GNUPGHOME")) {
		if filepath.IsAbs(dir) {
			p.code = append(p.code, resolve(dir))
		}
	}
	return p, nil
}

// named lists the state directories that an application of this name may have.
func (p places) named(name string) []string {
	dirs := []string{filepath.Join(p.home, "."+name)}
	for _, dir := range p.shared {
		dirs = append(dirs, filepath.Join(dir, name))
	}
	return dirs
}

// isShared reports whether dir is an XDG directory, or on the way to one.
func (p places) isShared(dir string) bool {
	return slices.ContainsFunc(p.shared, func(shared string) bool { return within(dir, shared) })
}

// stateDir returns the proposable directory that holds path, or "". isDir says
// that path itself is, or was to be, a directory.
func (p places) stateDir(path string, isDir bool) string {
	dir := ""
	for candidate := path; dir == "" && candidate != filepath.Dir(candidate); candidate = filepath.Dir(candidate) {
		parent, name := filepath.Dir(candidate), filepath.Base(candidate)
		if slices.Contains(p.shared, parent) || parent == p.home && name[0] == '.' {
			dir = candidate
		}
	}
	if dir == "" || dir == path && !isDir || !p.allowed(dir) {
		return ""
	}
	return dir
}

func (p places) allowed(dir string) bool {
	lower := strings.ToLower(dir) // macOS ignores case
	return utf8.ValidString(dir) && !p.isShared(dir) && !within(dir, p.home) &&
		!slices.ContainsFunc(p.code, func(code string) bool { return within(dir, code) }) &&
		!slices.ContainsFunc(p.guarded, func(guarded string) bool {
			guarded = strings.ToLower(guarded)
			return within(guarded, lower) || within(lower, guarded)
		})
}

// short spells path with ~ where it can.
func (p places) short(path string) string {
	if rest, ok := strings.CutPrefix(path, p.home+"/"); ok {
		return "~/" + rest
	}
	return path
}

func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// resolve follows the symlinks in as much of path as exists.
func resolve(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return cmp.Or(resolved, path)
}
