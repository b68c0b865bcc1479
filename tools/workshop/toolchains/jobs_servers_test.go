//go:build toolchains && linux

package toolchains

// serverJobs need a server that runs outside. Their preset, git, grants nothing
// in an ordinary checkout; it only has them run in strict too.
var serverJobs = []job{
	{
		name: "git over ssh with an agent",
		outside: `
			ssh=$(mktemp -d -p ~)
			ssh-keygen -q -t ed25519 -N '' -f "$ssh/host" && ssh-keygen -q -t ed25519 -N '' -f "$ssh/key"
			eval "$(ssh-agent)" && ssh-add -q "$ssh/key" && rm "$ssh/key"
			git init -q --bare "$ssh/up.git" && git remote add origin "me@server:$ssh/up.git"
			port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
			/usr/sbin/sshd -f /dev/null -h "$ssh/host" -o "ListenAddress=127.0.0.1:$port" -o "AuthorizedKeysFile=$ssh/key.pub" -o PidFile=none
			mkdir -p ~/.ssh
			printf 'Host server\nHostName 127.0.0.1\nPort %s\nHostKeyAlias server\n' "$port" >~/.ssh/config
			echo "server $(cat "$ssh/host.pub")" >~/.ssh/known_hosts
			until ssh -q server true; do sleep 0.1; done`,
		script:    commitFile + `git push -q origin main && git ls-remote origin | cut -f2`,
		want:      "refs/heads/main",
		presets:   "git",
		notAsRoot: true,
	},
	{
		name: "a keyring lookup",
		outside: `
			export DBUS_SESSION_BUS_ADDRESS=unix:path=$XDG_RUNTIME_DIR/bus
			dbus-daemon --session --fork --address="$DBUS_SESSION_BUS_ADDRESS"
			printf password | gnome-keyring-daemon --unlock --components=secrets 2>&1
			until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames | grep -q secrets; do sleep 0.1; done
			printf %s "$VERSION" | secret-tool store --label=login service agent`,
		script:    `secret-tool lookup service agent`,
		want:      "$VERSION",
		presets:   "git",
		notAsRoot: true,
	},
	{
		name: "psql to an outside server",
		outside: `
			test -d ~/db || initdb --no-sync -A trust -D ~/db
			rm -f ~/db/postmaster.pid /tmp/.s.PGSQL.*
			pg_ctl -D ~/db -l ~/db/log -o "-F -k /tmp -h '' -p 5439" -w start`,
		script:    `psql -h /tmp -p 5439 -At -c 'select 6 * 7' postgres`,
		want:      "42",
		presets:   "git",
		notAsRoot: true,
	},
	{
		name: "gpg signing with an outside agent",
		outside: `
			test -d ~/.gnupg || gpg -q --batch --passphrase '' --quick-generate-key test@example.com ed25519 2>&1
			git config --global user.signingkey test@example.com
			gpgconf --launch gpg-agent`,
		script: `git commit -qS --allow-empty -m signed && git cat-file commit HEAD | grep -o 'BEGIN PGP SIGNATURE'`,
		want:   "BEGIN PGP SIGNATURE",
		// gpg does without its lock file only on a read-only mount. Elsewhere it needs its preset.
		needsNamespaces: true,
		presets:         "git",
	},
}
