package conformance

import (
	"encoding/binary"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
	"golang.org/x/sys/unix"
)

// refused is Seatbelt's answer.
const refused = unix.EPERM

func launchers(*testing.T) []launcher {
	return []launcher{{name: "Wrap", start: wrapWith(darwin.Backend{})}}
}

// macOS has no namespace layer.
func layeredIfAny(*testing.T) []launcher         { return nil }
func differsUnderLayer(attempt, unix.Errno) bool { return false }

// Seatbelt needs no helper and has no guard.
func runHelperIfAsked()              {}
func buildPrograms() func()          { return func() {} }
func programFlags() []string         { return nil }
func cannotSeeOrphans(launcher) bool { return false }

func isFullRoot() bool { return unix.Getuid() == 0 }

func flagsOf(fd int) int {
	var st unix.Stat_t
	check(unix.Fstat(fd, &st))
	return int(st.Flags)
}

// /dev/fd is no route here: opening it only duplicates the descriptor.
var nativeRoutes []route

func nativeWays() []way {
	return []way{
		{"chflags", core.OpFlags, follows, func(t *target) error { return unix.Chflags(t.path, unix.UF_NODUMP) }},
		{"fchflags", core.OpFlags, follows, func(t *target) error { return unix.Fchflags(t.fd(), unix.UF_NODUMP) }},
		{"futimes", core.OpTimes, follows, func(t *target) error { return unix.Futimes(t.fd(), nil) }},
		{"setattrlist", core.OpChmod, follows, func(t *target) error {
			list := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_ACCESSMASK}
			return unix.Setattrlist(t.path, &list, binary.NativeEndian.AppendUint32(nil, newMode), 0)
		}},
		{"clonefile", core.OpCreate, absent | optional, func(t *target) error { return unix.Clonefile(t.own(), t.path, 0) }},
		{"renamex_np RENAME_SWAP", core.OpRename, optional, func(t *target) error {
			return unix.RenamexNp(t.own(), t.path, unix.RENAME_SWAP)
		}},
	}
}

var nativeScripts = []script{
	// The system's mktemp ignores TMPDIR unless it is in the template.
	{name: "mktemp", run: `echo ok >"$(mktemp "$TMPDIR/XXXXXX")" && cat tmp/*`, want: "ok\n"},
	{name: "chmod of an ACL", run: `chmod +a "everyone deny execute" "$O/f"`, refused: true},
}
