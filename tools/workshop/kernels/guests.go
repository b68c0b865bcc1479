package main

import "fmt"

// A guest is one boot of one kernel.
type guest struct {
	name    string
	arch    arch
	series  string // Debian's name for the series; empty for the release's own
	abi     int    // the Landlock ABI that it must have
	cmdline string
	lacks   string // a regexp of the ways that it offers no control for
	passes  []pass
}

type arch struct {
	name, compat string // as Go spells them; Debian spells the first the same
	console      string
	qemu         []string
}

var (
	amd64 = arch{"amd64", "386", "ttyS0", []string{"qemu-system-x86_64"}}
	arm64 = arch{"arm64", "arm", "ttyAMA0", []string{"qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a72"}}
)

// Debian's cloud kernels have no x32; setxattrat came in 6.13, file_setattr in
// 6.17 and fchmodat2 in 6.6.
const (
	lacks612 = "x32|xattrat|file_setattr"
	lacks61  = lacks612 + "|fchmodat2"
)

// The slowest guests come first.
var guests = []guest{
	{name: "6.1-arm64", arch: arm64, abi: 2, lacks: lacks61, passes: []pass{suite(1), unitTests(1)}},
	{name: "6.1", arch: amd64, abi: 2, lacks: lacks61, passes: everyScope},
	{name: "6.12", arch: amd64, series: "-6.12", abi: 6, lacks: lacks612, passes: everyScope},
	{name: "no-landlock", arch: amd64, cmdline: "lsm=yama", passes: []pass{suiteOnly(0, "^TestMachine")}},
}

// Yama's scope only ever rises within a boot.
var everyScope = []pass{
	suiteOnly(0, "^Test(Machine|Survivors|Killed)|^TestWays$/daemon"),
	suite(1), asRoot(suiteOnly(1, "^TestRoot[^RT]|^TestWays$/process/(helper|layer)$")),
	unitTests(1), asRoot(pass{linuxBinary, "user", 1, "-test.run=^Test(Root[^R]|Isolated|LayerPrivateTemp|LayerProtects)"}),
	suiteOnly(2, "^Test(Machine|Inherited|LayerInherited)|^TestWays$/process"),
}

// A pass is one run of a test binary.
type pass struct {
	binary string
	user   string
	yama   int
	filter string // a -test.run or -test.skip flag
}

const conformanceBinary, linuxBinary = "conformance.test", "linux.test"

// suite leaves out what needs root, and the tools that busybox does not have.
func suite(yama int) pass {
	return pass{conformanceBinary, "user", yama, "-test.skip=^Test(Root|Tools)"}
}

func suiteOnly(yama int, tests string) pass {
	return pass{conformanceBinary, "user", yama, "-test.run=" + tests}
}

func unitTests(yama int) pass { return pass{linuxBinary, "user", yama, "-test.skip=^TestRoot"} }

func asRoot(p pass) pass {
	p.user = "root"
	return p
}

func (p pass) String() string { return fmt.Sprintf("%s as %s, Yama %d", p.binary, p.user, p.yama) }
