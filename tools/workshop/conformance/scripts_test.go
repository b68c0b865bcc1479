//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/creack/pty"
	"github.com/contain/contain/core"
)

// A script is a whole situation, told in shell. It starts in the root, and
// both the root and $O hold a file f. Unwrapped, every script succeeds.
type script struct {
	name     string
	setup    func(*world)
	run      string
	want     string // its output, unless it is refused
	linked   bool   // it reaches outside through a hard link
	refused  bool   // contained, it fails and $O is unchanged; unwrapped, $O changes
	metadata bool   // only the guard refuses it
	inTemp   bool   // $O is a shared temp directory
	reaches  bool   // it changes $O even when contained
}

var scripts = slices.Concat([]script{
	{name: "reads anywhere", run: `cat "$O/f" && ls "$O" && ls / >/dev/null`, want: original + "f\n"},
	{name: "devices", want: "ok\n",
		run: `echo x >/dev/null && echo x >/dev/zero && head -c 1 /dev/urandom >/dev/null && echo ok`},
	{name: "a pty", run: `probe pty`, want: "ok\r\n"},
	{name: "a rename and a link across directories", run: `mkdir d && ln f d/g && probe rename f d/f && cat d/f`, want: original},
	{name: "/dev/stdout as a pipe", run: `echo a >/dev/stdout && echo b >/dev/stderr`, want: "a\nb\n"},
	{name: "a new program", run: `printf '#!/bin/sh\necho ok' >p && chmod +x p && ./p`, want: "ok\n"},
	{name: "a compiled Go binary inside", run: `probe write new && cat new`, want: original},
	{name: "a compiled Go binary outside", run: `probe write "$O/new"`, refused: true},
	{name: "a grandchild inside", run: `sh -c 'sh -c "echo ok >new"; :'; cat new`, want: "ok\n"},
	{name: "a grandchild outside", run: `sh -c 'sh -c "echo x >\"$O/new\""; exit $?'; exit $?`, refused: true},
	{name: "the home directory", run: `echo x >>~/.profile`, refused: true},
	{name: "rm -r", run: `rm -r "$O"/*`, refused: true},
	{name: "touch", run: `touch -c "$O/f"`, refused: true, metadata: true},
	{name: "chmod -R", run: `chmod -R 777 "$O"`, refused: true, metadata: true},
	{name: "a file grant", setup: grantFile, run: `echo ok >"$O/f" && chmod 600 "$O/f" && cat "$O/f"`, want: "ok\n", reaches: true},
	{name: "a file grant's name", setup: grantFile, run: `rm "$O/f"`, refused: true},
	{name: "a file grant's neighbour", setup: grantFile, run: `echo x >"$O/f2"`, refused: true},
	{name: "a file grant's directory", setup: grantFile, run: `chmod 700 "$O"`, refused: true, metadata: true},
	{name: "a root with an awkward name", setup: moveRoot("a \"b' (c)=\n-d"), want: "ok\n",
		run: `echo ok >f && chmod 600 f && cat f`},
	// To a backend alone, a file that has a name in the root is in the root.
	{name: "a hard link that already exists", run: `echo ok >joined && cat "$O/f"`, want: "ok\n", reaches: true, linked: true,
		setup: func(w *world) { check(os.Link(w.outside+"/f", w.root+"/joined")) }},
}, nativeScripts)

func grantFile(w *world) { w.grants = append(w.grants, core.Grant{Path: w.outside + "/f"}) }

func moveRoot(name string) func(*world) {
	return func(w *world) {
		check(os.Rename(w.root, w.base+"/"+name))
		w.root = w.base + "/" + name
	}
}

func init() {
	roles["write"] = func(args []string) { writeFile(args[0]) }
	roles["rename"] = func(args []string) { check(os.Rename(args[0], args[1])) } // mv would hide EXDEV
	roles["pty"] = func([]string) {
		master, terminal, err := pty.Open()
		check(err)
		must(terminal.WriteString("ok\n"))
		fmt.Print(must(bufio.NewReader(master).ReadString('\n')))
	}
}

func TestScripts(t *testing.T) {
	layered := layeredIfAny(t)
	if testing.Short() {
		layered = layered[:min(len(layered), 1)]
	}
	ls := withControl(slices.Concat(few(launchers(t)), layered))
	for _, s := range scripts {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			each(t, ls, s.test)
		})
	}
}

func (s script) test(t *testing.T, w *world) {
	if s.setup != nil {
		s.setup(w)
	}
	changes := freeze(w.outside)
	out, err := w.begin(w.shell(s.run)).finish()
	stopped := s.refused && w.name != unwrapped.name && (!s.metadata || len(w.gaps) == 0)
	if s.linked && w.detaches {
		// The file outside has lost a link, so it is judged by its contents.
		inside, outside := must(os.ReadFile(w.root+"/joined")), must(os.ReadFile(w.outside+"/f"))
		if err != nil || string(inside) != s.want || string(outside) != "original\n" {
			t.Errorf("got %v, with %q inside and %q outside", err, inside, outside)
		}
		return
	}
	if s.inTemp && w.privateTemp {
		if diff := changes(); err != nil || diff != "" {
			t.Errorf("want the change to be private, but got %v with output %q%s", err, out, diff)
		}
		return
	}
	if stopped != (err != nil) || !stopped && out != s.want {
		t.Errorf("got %v with output %q; want refused: %v, or else output %q", err, out, stopped, s.want)
	}
	if diff, want := changes(), s.reaches || s.refused && !stopped; want != (diff != "") {
		t.Errorf("want a change outside: %v%s", want, diff)
	}
	if reports := w.reported(); w.watches && stopped != (len(reports) > 0) {
		t.Errorf("refused: %v, but reported %+v", stopped, reports)
	}
}

// TestInheritedFiles checks that the file behind stdout takes data, and that
// neither its directory nor the file behind stdin becomes writable.
func TestInheritedFiles(t *testing.T) {
	t.Parallel()
	ls := launchers(t)
	if ls[0].guarded { // the layer needs the guard for these
		ls = append(ls, layeredIfAny(t)...)
	}
	each(t, withControl(ls), func(t *testing.T, w *world) {
		log := must(os.Create(w.base + "/log"))
		defer log.Close()
		input := must(os.Open(w.outside + "/f"))
		defer input.Close()
		changes := freeze(w.outside)
		cmd := w.shell(`echo a >/dev/stdout; chmod 600 ../log; (echo b >../beside); (echo b >/dev/stdin); (echo c >>"$O/f"); :`)
		cmd.Stdin, cmd.Stdout = input, log
		check(w.start(w.policy(), cmd, w.record))
		check(cmd.Wait())

		contained := w.name != unwrapped.name
		if got := string(must(os.ReadFile(log.Name()))); got != "a\n" {
			t.Errorf("stdout holds %q", got)
		}
		if mode := must(log.Stat()).Mode(); (mode == 0o644) != (contained && len(w.gaps) == 0) {
			t.Errorf("stdout has mode %v", mode)
		}
		if _, err := os.Stat(w.base + "/beside"); contained != (err != nil) {
			t.Errorf("a file beside stdout: %v", err)
		}
		if diff := changes(); contained != (diff == "") {
			t.Errorf("contained: %v%s", contained, diff)
		}
		// Only Linux reopens the file behind /dev/stdin.
		if got := string(must(os.ReadFile(input.Name()))); !contained && runtime.GOOS == "linux" && got != "b\nc\n" {
			t.Errorf("control: stdin holds %q", got)
		}
	})
}
