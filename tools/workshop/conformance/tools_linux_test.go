//go:build amd64 || arm64

package conformance

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// Each tool reads the tree $O/src and leaves its result in ./out.
var tools = []struct {
	name, run string
	times     bool // the result keeps the source's times
}{
	{"tar", `tar -C "$O/src" --xattrs --acls -cf tmp/a.tar . && mkdir out && tar -C out --xattrs --acls -xpf tmp/a.tar`, true},
	{"cp", `cp -a "$O/src" out`, true},
	{"rsync", `rsync -aHAX "$O/src/" out && chmod 600 out/run && rsync -aHAX "$O/src/" out`, true},
	{"git", `export GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE='1000000000 +0000' GIT_COMMITTER_DATE='1000000000 +0000'
		git init -q --shared -b main repo && cd repo && cp -R "$O/src/." . && git add . &&
		git -c user.name=test -c user.email=test@example.com commit -qm first && git gc -q &&
		git clone -q . ../out && cd ../out && git config core.filemode && git status --short && git rev-parse HEAD && rm -rf .git`, false},
	{"npm", `export npm_config_cache="$PWD/tmp/npm" npm_config_offline=true npm_config_update_notifier=false
		mkdir package out && cp "$O/src/run" package && chmod 644 package/run &&
		echo '{"name":"dep","version":"1.0.0","bin":"run"}' >package/package.json &&
		tar -czf out/dep.tgz --mtime=@0 --sort=name package && cd out &&
		echo '{"dependencies":{"dep":"file:dep.tgz"}}' >package.json &&
		echo '{"lockfileVersion":3,"packages":{"":{"dependencies":{"dep":"file:dep.tgz"}},
			"node_modules/dep":{"version":"1.0.0","resolved":"file:dep.tgz","bin":{"dep":"run"}}}}' >package-lock.json &&
		npm ci --silent --no-audit --no-fund && node_modules/.bin/dep`, false},
}

func TestToolsGiveTheSameResult(t *testing.T) {
	ls := ends(guardedLaunchers(t))
	if isFullRoot() { // the source has other ids, which an ordinary user's layer cannot name
		ls = append(ls, layeredLaunchers(t)[0])
	}
	for _, tool := range tools {
		t.Run(tool.name, func(t *testing.T) {
			if _, err := exec.LookPath(tool.name); err != nil {
				skip(t, tool.name+" is not installed")
			}
			t.Parallel()
			use := func(w *world) (string, snapshot) {
				plantSource(w.outside + "/src")
				changes := freeze(w.outside)
				out := w.output(w.shell(tool.run))
				if diff := changes(); diff != "" {
					w.t.Errorf("%s changed the outside:%s", w.name, diff)
				}
				return out, snap(w.root + "/out").timeless()
			}
			want, wantFiles := use(newWorld(t))
			if kept := wantFiles["./run"].Mtime != 0; len(wantFiles) < 5 || kept != tool.times {
				t.Fatalf("control: unexpected result %+v", wantFiles)
			}
			each(t, ls, func(t *testing.T, w *world) {
				got, files := use(w)
				if diff := wantFiles.diff(files); got != want || diff != "" {
					t.Errorf("output %q, unwrapped %q%s", got, want, diff)
				}
				// Reads of the outside and work in the root are nothing to report.
				if reports := w.reported(); len(reports) > 0 {
					t.Errorf("reported %+v", reports)
				}
			})
		})
	}
}

func plantSource(dir string) {
	check(os.MkdirAll(dir+"/closed/empty", 0o755))
	check(os.WriteFile(dir+"/run", []byte("#!/bin/sh\necho ran\n"), 0o755))
	for name, mode := range map[string]uint32{"private": 0o600, "setgid": 0o2755, "closed/read only": 0o444, strings.Repeat("n", 200): 0o644} {
		writeFile(dir + "/" + name)
		check(os.Chown(dir+"/"+name, -1, newGroup()))
		check(unix.Chmod(dir+"/"+name, mode))
	}
	// Where the file system lacks these, both runs go without.
	_ = unix.Setxattr(dir+"/private", newXattr, value, 0)
	_ = unix.Setxattr(dir+"/run", accessACL, acl(), 0)
	check(os.Link(dir+"/private", dir+"/hard"))
	check(os.Symlink("run", dir+"/soft"))
	check(os.Symlink("../../outside/f", dir+"/leaves"))
	check(unix.Mkfifo(dir+"/fifo", 0o640))
	check(os.Chmod(dir+"/closed", 0o555))
}
