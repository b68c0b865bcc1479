package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const module = "github.com/contain/contain/"

//go:embed init.sh
var initScript string

// A rig makes what guests boot from.
type rig struct {
	work  string
	ready map[string]bool // the architectures whose tree is built
}

func (r rig) prepare(ctx context.Context, g guest, debian parts) (machine, error) {
	tree := filepath.Join(r.work, g.arch.name)
	if !r.ready[g.arch.name] {
		if err := buildTree(ctx, debian.busybox, g.arch, tree); err != nil {
			return machine{}, err
		}
		r.ready[g.arch.name] = true
	}
	vm := machine{g, debian.kernel, filepath.Join(r.work, g.name+".cpio"), filepath.Join(r.work, g.name+".ext4")}
	if err := os.WriteFile(tree+"/init", []byte(initScript+g.script()), 0o755); err != nil {
		return machine{}, err
	}
	// These features give the rarer ioctls an unwrapped control, which tmpfs would not.
	_, err := command(ctx, tree, []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin"}, "sh", "-ec", `
		xz -dcf "$2" >overlay.ko && xz -dcf "$3" >autofs4.ko
		chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 >"$0"
		mke2fs -q -t ext4 -b 4096 -O verity,encrypt,^metadata_csum,^has_journal "$1" 512M`, vm.initrd, vm.disk, debian.modules[0], debian.modules[1])
	return vm, err
}

// buildTree puts busybox and the static test programs in tree/bin.
func buildTree(ctx context.Context, busybox string, a arch, tree string) error {
	bin := tree + "/bin/"
	if _, err := command(ctx, "", nil, "install", "-D", busybox, bin+"busybox"); err != nil {
		return err
	}
	for _, build := range [][]string{
		{a.name, "test", "-c", "-vet=off", "-o", bin, module + "tools/workshop/conformance", module + "linux"},
		{a.name, "build", "-o", bin, module + "helper/cmd/contain-helper"},
		{a.compat, "build", "-o", bin, module + "tools/workshop/conformance/probe32"},
	} {
		if _, err := command(ctx, "", []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + build[0]}, "go", build[1:]...); err != nil {
			return err
		}
	}
	return nil
}

// script returns the lines that follow init.sh.
func (g guest) script() string {
	var text strings.Builder
	for i, p := range g.passes {
		args := fmt.Sprintf("/bin/%s -test.short -test.v -test.timeout=%s '%s'", p.binary, passTimeout, p.filter)
		if p.binary == conformanceBinary {
			args += fmt.Sprintf(" -programs=/bin -abi=%d -yama=%d '-may-lack=%s'", g.abi, p.yama, g.lacks)
		}
		fmt.Fprintf(&text, "pass %d %d %s \"%s\"\n", i, p.yama, p.user, args)
	}
	return text.String() + "poweroff -f -n\n"
}

func command(ctx context.Context, dir string, env []string, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "LC_ALL=C"), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), err
}
