//go:build amd64 || arm64

package conformance

import "os"

var nativeScripts = []script{
	{name: "mktemp", run: `echo ok >"$(mktemp)" && cat tmp/*`, want: "ok\n"},
	{name: "touching /dev/null", run: `touch /dev/null && echo x >/dev/null && cat /dev/null`},
	{name: "saving a file grant by rename", setup: grantFile, run: `sed -i s/o/0/ "$O/f"`, refused: true},
	{name: "a root whose name is not UTF-8", setup: moveRoot("\xff\xfe"), run: `echo ok >f && chmod 600 f && cat f`, want: "ok\n"},
	{name: "a link from outside back in", run: `echo ok >"$O/back" && chmod 600 "$O/back" && cat f`, want: "ok\n",
		setup: func(w *world) { check(os.Symlink(w.root+"/f", w.outside+"/back")) }},
	{name: "the times of a link from outside back in", run: `touch -h "$O/back"`, refused: true, metadata: true,
		setup: func(w *world) { check(os.Symlink(w.root+"/f", w.outside+"/back")) }},
	{name: "a file in /dev/shm", run: `echo x >>"$O/f"`, refused: true, inTemp: true, setup: func(w *world) {
		w.outside = must(os.MkdirTemp("/dev/shm", "conformance"))
		w.t.Cleanup(func() { check(os.RemoveAll(w.outside)) })
		writeFile(w.outside + "/f")
	}},
	// /proc shows a removed file under this name, and a careless guard would believe it.
	{name: "a sibling named like the removed root", run: `chmod 600 "$O/f"`, refused: true, metadata: true, setup: func(w *world) {
		check(os.Rename(w.outside, w.root+" (deleted)"))
		w.outside = w.root + " (deleted)"
	}},
}
