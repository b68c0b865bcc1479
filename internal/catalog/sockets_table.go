package catalog

const runtimeDir = "${XDG_RUNTIME_DIR}"

// OpenServices stay within every run's reach, because they change none of the
// user's files or because work needs them.
var OpenServices = []Service{
	{Name: "name lookup", Reason: "the C library asks these for users and hosts", At: []Place{
		"/var/run/nscd/socket", "/run/systemd/resolve/io.systemd.Resolve", "/run/systemd/userdb/", "/var/lib/sss/pipes/nss",
		"/run/nslcd/socket", "/run/samba/winbindd/pipe", "/run/avahi-daemon/socket", "/var/run/mDNSResponder",
	}},
	{Name: "logging", Reason: "it only appends to the system's log", At: []Place{
		"/dev/log", "/run/systemd/journal/socket", "/run/systemd/journal/stdout", "/var/run/syslog",
	}},
	{
		Name: "ssh-agent", Reason: "git and ssh sign in through it", Measured: "OpenSSH 9.2",
		At: []Place{"${SSH_AUTH_SOCK}"}, Find: sshIdentityAgents,
	},
	{Name: "gpg-agent", Reason: "git signs through it; open only if your own git config asks for signing", Measured: "gpg 2.2", Find: gpgAgentIfSigning},
	{Name: "smart cards and Kerberos", Reason: "ssh and git may sign in through them", At: []Place{
		"/run/pcscd/pcscd.comm", "/run/.heim_org.h5l.kcm-socket",
	}},
	{
		Name: "git's credentials", Reason: "its cache, and VS Code's prompt for a password", Measured: "git 2.39",
		At: []Place{xdgCache + "/git/credential/socket", "~/.git-credential-cache/socket", "${VSCODE_GIT_IPC_HANDLE}"},
	},
	{Name: "git's file monitor", Reason: "it only says what has changed", Find: gitMonitor},
	{Name: "the display", Reason: "the clipboard and browsers need it", Measured: "Xvfb 21.1", Find: displays},
	{Name: "sound", Reason: "agents chime, and take dictation", Find: unixAddresses("PULSE_SERVER"), At: []Place{
		runtimeDir + "/pulse/native", runtimeDir + "/pipewire-0",
	}},
	{
		Name: "databases", Reason: "tests need them, and TCP would reach them anyway", Measured: "PostgreSQL 15",
		At: []Place{
			"/run/postgresql/", "/tmp/.s.PGSQL.5432", "${PGHOST}/.s.PGSQL.*",
			"/run/mysqld/", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock", "${MYSQL_UNIX_PORT}", "/run/redis/", "/run/memcached/",
		},
		Names: []string{".s.PGSQL.*", "mysql*.sock", "mariadb*.sock", "redis*.sock", "valkey*.sock", "mongodb-*.sock", "memcached*.sock"},
	},
	{Name: "the Nix daemon", Reason: "it only adds to its own store", At: []Place{"/nix/var/nix/daemon-socket/socket"}},
}

// ClosedServices are the known servers that would change files for a command.
// Any other socket is closed too. These have rows so that advice can name them,
// and so that a kernel which cannot close all sockets can close these.
var ClosedServices = []Service{
	{
		Name: "tmux", Does: "runs commands", Measured: "tmux 3.3", Variables: []string{"TMUX", "TMUX_PANE"}, Nests: true,
		At: []Place{perUser("/tmp/tmux-") + "/", perUser("${TMUX_TMPDIR}/tmux-") + "/"}, Find: tmuxServer,
	},
	{Name: "screen", Does: "runs commands", Variables: []string{"STY"}, At: []Place{"${SCREENDIR}/", "/run/screen/", "~/.screen/"}},
	{
		Name: "zellij", Does: "runs commands", Variables: []string{"ZELLIJ", "ZELLIJ_SESSION_NAME"},
		At: []Place{"${ZELLIJ_SOCKET_DIR}/", runtimeDir + "/zellij/", perUser("/tmp/zellij-") + "/"},
	},
	{
		Name: "a terminal", Does: "runs commands", Variables: []string{"KITTY_LISTEN_ON", "WEZTERM_UNIX_SOCKET", "ALACRITTY_SOCKET"},
		At: []Place{"${WEZTERM_UNIX_SOCKET}", "${ALACRITTY_SOCKET}", runtimeDir + "/wezterm/"}, Find: unixAddresses("KITTY_LISTEN_ON"),
	},
	{
		Name: "an editor", Does: "saves files and runs commands", Variables: []string{"NVIM", "NVIM_LISTEN_ADDRESS", "VSCODE_IPC_HOOK_CLI", "EMACS_SOCKET_NAME"},
		At: []Place{
			"${NVIM}", "${NVIM_LISTEN_ADDRESS}", "${VSCODE_IPC_HOOK_CLI}", "${EMACS_SOCKET_NAME}",
			runtimeDir + "/emacs/", perUser("/tmp/emacs") + "/",
		},
		Names: []string{"nvim.*", "vscode-ipc-*.sock", "vscode-*-main.sock"},
	},
	{
		Name: "the window manager", Does: "runs commands", Variables: []string{"SWAYSOCK", "I3SOCK", "NIRI_SOCKET", "HYPRLAND_INSTANCE_SIGNATURE"},
		At: []Place{"${SWAYSOCK}", "${I3SOCK}", "${NIRI_SOCKET}", runtimeDir + "/i3/", runtimeDir + "/hypr/"},
	},
	{
		Name: "systemd", Does: "runs commands",
		At: []Place{runtimeDir + "/systemd/private", runtimeDir + "/systemd/io.systemd.Manager", "/run/systemd/private"},
	},
	{
		Name: "D-Bus", Does: "changes settings and runs commands", Measured: "dbus 1.14", Preset: "dbus",
		At: []Place{runtimeDir + "/bus", "/run/dbus/system_bus_socket"}, Find: sessionBusSocket,
	},
	{
		Name: "Docker", Does: "mounts any directory for a container", Preset: "docker", Address: "DOCKER_HOST",
		At: []Place{
			"/var/run/docker.sock", runtimeDir + "/docker.sock", runtimeDir + "/podman/podman.sock", "/run/podman/podman.sock",
			"/run/containerd/containerd.sock", "~/.docker/run/docker.sock", "~/.docker/desktop/docker.sock",
			"~/.colima/default/docker.sock", "~/.orbstack/run/docker.sock", "~/.rd/docker.sock",
		},
		Find: unixAddresses("DOCKER_HOST", "CONTAINER_HOST"),
	},
	{Name: "gpg-agent", Does: "makes and deletes keys", Measured: "gpg 2.2", Preset: "gpg", Find: gpgAgent, Names: []string{"S.dirmngr"}},
}

// BusNames are what a run can reach on the session bus, through xdg-dbus-proxy
// (measured with 0.1.4): the keyring, where agents keep logins, and notifications.
var BusNames = []string{"org.freedesktop.secrets", "org.kde.kwalletd5", "org.kde.kwalletd6", "org.freedesktop.Notifications"}

// These presets open one of the ClosedServices.
var (
	dbusPreset = Preset{
		Name: "dbus", Measured: "dbus 1.14",
		Summary: "The whole session bus and the system bus, through which a command can change your settings and start programs outside",
	}
	dockerPreset = Preset{
		Name: "docker", Programs: []string{"docker", "podman"},
		Stores:  []Store{{At: "${DOCKER_CONFIG:-~/.docker}/buildx", IfMissing: Skip, Reason: "its record of builds"}},
		Summary: "The sockets of Docker and Podman, whose containers can write anywhere",
	}
)
