package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

var hideSecretsPreset = Preset{
	Name: "hide-secrets", Measured: "OpenSSH 9.2", Secrets: secrets,
	Summary: "Nothing. It [hides the usual secrets](#the-usual-secrets) in your home",
}

// A Secret is a place where a tool keeps credentials.
type Secret struct {
	At     Place
	Reason string

	// Holding, if set, narrows the row to the files at or beneath At that have one of these texts.
	Holding []string

	// KeptFor names the agents and presets that need it. KeptBy names the variables
	// that make it an agent's login.
	KeptFor, KeptBy []string

	// IsAgentState says that whichever command can write it is taken for its agent.
	IsAgentState bool
}

// Where a tool replaces its file as it runs, the row is the directory.
var secrets = []Secret{
	{At: "~/.ssh", Reason: "ssh's private keys", Holding: []string{"PRIVATE KEY--", "SSH2 ENCRYPTED", "PuTTY-User-Key-File"}},
	{At: gpgHome + "/private-keys-v1.d", Reason: "gpg's private keys", KeptFor: []string{"gpg"}},
	{At: gpgHome + "/secring.gpg", Reason: "the private keys of gpg 1", KeptFor: []string{"gpg"}},
	{At: "~/.git-credentials", Reason: "git's passwords"},
	{At: xdgConfig + "/git/credentials", Reason: "git's passwords"},
	{At: "${NETRC:-~/.netrc}", Reason: "passwords for curl, git and others"},
	{At: "${GH_CONFIG_DIR:-" + xdgConfig + "/gh}/hosts.yml", Reason: "the GitHub CLI's token", KeptFor: []string{"copilot"}},
	{At: "${GLAB_CONFIG_DIR:-" + xdgConfig + "/glab-cli}", Reason: "the GitLab CLI's token"},

	{At: "~/.aws", Reason: "AWS keys and sessions", KeptBy: awsLogins},
	{At: "${AWS_SHARED_CREDENTIALS_FILE}", Reason: "AWS keys", KeptBy: awsLogins},
	{At: "${CLOUDSDK_CONFIG:-~/.config/gcloud}", Reason: "Google Cloud's tokens", KeptBy: googleLogins},
	{At: "${GOOGLE_APPLICATION_CREDENTIALS}", Reason: "a Google service account's key", KeptBy: googleLogins},
	{At: "${AZURE_CONFIG_DIR:-~/.azure}", Reason: "Azure's tokens", KeptBy: []string{"CLAUDE_CODE_USE_FOUNDRY"}},
	{At: "~/.kube", Reason: "keys to Kubernetes clusters"},
	{At: "${DOCKER_CONFIG:-~/.docker}/config.json", Reason: "logins to image registries", Holding: []string{`"auth"`, `"identitytoken"`}},
	{At: "~/.terraform.d/credentials.tfrc.json", Reason: "Terraform's tokens"},
	{At: "~/.vault-token", Reason: "Vault's token"},
	{At: xdgConfig + "/rclone", Reason: "keys to remote storage"},

	{At: "~/.npmrc", Reason: "npm's tokens", Holding: []string{"_auth", "_password"}},
	{At: "~/.pypirc", Reason: "tokens that publish Python packages"},
	{At: cargoHome + "/credentials.toml", Reason: "tokens that publish crates"},
	{At: cargoHome + "/credentials", Reason: "tokens that publish crates"},
	{At: "~/.gem/credentials", Reason: "tokens that publish gems"},
	{At: "${PGPASSFILE:-~/.pgpass}", Reason: "PostgreSQL's passwords"},

	{At: "${PASSWORD_STORE_DIR:-~/.password-store}", Reason: "the passwords of pass"},
	{At: userConfig + "/sops/age", Reason: "the keys of sops"},
	{At: xdgData + "/keyrings", Reason: "GNOME's keyring files"},
	{At: xdgData + "/kwalletd", Reason: "KDE's wallet files"},
	{At: "~/.mozilla/firefox", Reason: "Firefox's cookies and passwords"},
	{At: xdgConfig + "/google-chrome", Reason: "Chrome's cookies and passwords"},
	{At: xdgConfig + "/chromium", Reason: "Chromium's cookies and passwords"},
	{At: "~/Library/Application Support/Firefox", Reason: "Firefox's cookies and passwords, on macOS"},
	{At: "~/Library/Application Support/Google/Chrome", Reason: "Chrome's cookies and passwords, on macOS"},

	{At: claudeHome + "/.credentials.json", Reason: "claude's login", KeptFor: []string{"claude"}, IsAgentState: true},
	{At: codexHome + "/auth.json", Reason: "codex's login", KeptFor: []string{"codex"}, IsAgentState: true},
	{At: geminiHome + "/oauth_creds.json", Reason: "gemini's login", KeptFor: []string{"gemini", "agy"}, IsAgentState: true},
	{At: xdgData + "/opencode/auth.json", Reason: "opencode's logins", KeptFor: []string{"opencode"}, IsAgentState: true},
	{At: qwenHome + "/oauth_creds.json", Reason: "qwen's login", KeptFor: []string{"qwen"}, IsAgentState: true},
}

var (
	awsLogins    = []string{"CLAUDE_CODE_USE_BEDROCK"}
	googleLogins = []string{"CLAUDE_CODE_USE_VERTEX", "GOOGLE_GENAI_USE_VERTEXAI"}
)

// IsNeededBy reports whether a run with these agents and presets logs in with s.
func (s Secret) IsNeededBy(users []string, e environ.Env) bool {
	isSet := func(variable string) bool {
		settings := claudeHome + "/settings.json" // claude takes variables from there too
		if slices.Contains(users, "claude") && fileHolds(settings.In(e), `"`+variable+`"`) {
			return true
		}
		return !slices.Contains([]string{"", "0", "false"}, e.Get(variable))
	}
	isUser := func(name string) bool { return slices.Contains(users, name) }
	return slices.ContainsFunc(s.KeptFor, isUser) || slices.ContainsFunc(s.KeptBy, isSet)
}

// Find returns the resolved paths of s that exist.
func (s Secret) Find(e environ.Env) []string {
	const depth = 3 // keys may be sorted into directories, and links may form a loop
	if path := s.At.In(e); filepath.IsAbs(path) {
		return s.findAt(path, depth)
	}
	return nil
}

func (s Secret) findAt(path string, depth int) (found []string) {
	path = fspath.Resolve(path)
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular(): // a variable may name /dev/null
		return nil
	case s.Holding == nil || fileHolds(path, s.Holding...):
		return []string{path}
	case info.IsDir() && depth > 0:
		entries, _ := os.ReadDir(path) // what the user cannot list, the command cannot either
		for _, entry := range entries {
			found = append(found, s.findAt(filepath.Join(path, entry.Name()), depth-1)...)
		}
	}
	return found
}

func fileHolds(path string, texts ...string) bool {
	data := fspath.Peek(path)
	return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(data, []byte(text)) })
}
