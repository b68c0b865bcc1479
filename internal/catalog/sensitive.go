package catalog

// A Risk is why a path should not be granted lightly.
type Risk string

// The risks, as they are told to people.
const (
	HoldsCredentials Risk = "this holds credentials"
	DecidesWhatRuns  Risk = "this decides what later runs unconfined"
	ServesDaemon     Risk = "a daemon listens there, and one started inside would serve later runs under the wrong boundary"
)

// A sensitive row lists places that --explain warns of and learn never proposes.
type sensitive struct {
	risk   Risk
	names  []string // each stands for ~/.NAME, and for NAME in every XDG directory
	places []Place
}

var sensitiveTable = []sensitive{
	{
		risk: HoldsCredentials,
		names: []string{
			"ssh", "gnupg", "gpg", "aws", "azure", "gcloud", "kube", "docker", "containers", "helm", "oci", "doctl", "gh", "hub",
			"glab-cli", "op", "1Password", "password-store", "pki", "keyrings", "kwalletd", "netrc", "npmrc", "pypirc", "vault-token",
			"terraform.d", "rclone", "sops", "age", "m2", "gradle", "cargo", "gem", "mozilla", "google-chrome", "chromium",
			"secrets", "credentials", "git-credentials",
		},
		places: []Place{
			"${GNUPGHOME}", "~/Library/Keychains", "~/Library/Cookies", "~/Library/Safari",
			"~/Library/Application Support/Google/Chrome", "~/Library/Application Support/Firefox",
		},
	},
	{
		risk: DecidesWhatRuns,
		names: []string{
			"git", "gitconfig", "contain", "profile", "profile.d", "bash", "bashrc", "bashrc.d", "bash_profile", "bash_login",
			"bash_logout", "bash-completion", "zsh", "zshrc", "zshrc.d", "zshenv", "zprofile", "zlogin", "oh-my-zsh", "fish",
			"nushell", "cshrc", "tcshrc", "direnv", "autostart", "systemd", "environment.d", "applications", "bin", "vim", "nvim",
			"emacs", "emacs.d", "tmux",
		},
		places: []Place{
			"~/bin", "~/.local/bin", "~/Library/LaunchAgents", "~/Library/Preferences", "~/Library/Application Support/contain",
		},
	},
}
