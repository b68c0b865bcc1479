package term

import (
	"math/rand/v2"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestQuoteIsPrintableAndAShellReadsItBack(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs a Unix bash")
	}
	pieces := []string{"a", "f", "/", " ", "'", `"`, `\`, "$HOME", "~", "*", "é", "\n", "\x1b", "\u009b", "\u202e", "\xff", ";"}
	random := rand.New(rand.NewPCG(1, 2))
	script, want := `printf '%s\0'`, ""
	for range 500 {
		name := ""
		for range random.IntN(6) {
			name += pieces[random.IntN(len(pieces))]
		}
		quoted := Quote(name)
		if !utf8.ValidString(quoted) || strings.ContainsFunc(quoted, func(r rune) bool { return !strconv.IsPrint(r) }) {
			t.Errorf("%q is not printable", quoted)
		}
		script, want = script+" "+quoted, want+name+"\x00"
	}
	if got, err := exec.Command("bash", "-c", script).Output(); err != nil || string(got) != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}
