package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A hung test dumps its stacks at the first limit, before the second ends the guest.
const passTimeout, bootTimeout = 12 * time.Minute, 30 * time.Minute

// A machine is a guest and the files that it boots from.
type machine struct {
	guest
	kernel, initrd, disk string
}

// boot returns what the guest wrote to its console.
func (m machine) boot(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	console, err := exec.CommandContext(ctx, m.arch.qemu[0], slices.Concat(m.arch.qemu[1:], []string{
		"-accel", "tcg", "-m", "1024", "-nic", "none", "-nographic", "-no-reboot",
		"-kernel", m.kernel, "-initrd", m.initrd,
		"-drive", "if=none,id=disk,format=raw,cache=unsafe,file=" + strings.ReplaceAll(m.disk, ",", ",,"),
		"-device", "nvme,drive=disk,serial=disk",
		"-append", "quiet panic=-1 mitigations=off init_on_alloc=0 console=" + m.arch.console + " " + m.cmdline,
	})...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w", m.arch.qemu[0], cmp.Or(ctx.Err(), err))
	}
	// The firmware's escape codes would clear the reader's terminal.
	return strings.NewReplacer("\r", "", "\x1b", "").Replace(string(console)), err
}
