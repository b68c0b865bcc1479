// Package term writes text for people, including names that nobody vouches for.
package term

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Say writes one message to stderr.
func Say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "contain:", Escape(fmt.Sprintf(format, args...)))
}

// Quote returns s as one shell word that is safe to print.
func Quote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@:,"
	switch {
	case s != "" && strings.Trim(s, plain) == "":
		return s
	case Escape(s) == s:
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return "$'" + Escape(strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s)) + "'"
}

// Escape spells out each byte that could steer a terminal.
func Escape(s string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r != utf8.RuneError && strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			for _, b := range []byte(s[:size]) {
				fmt.Fprintf(&out, `\x%02x`, b)
			}
		}
		s = s[size:]
	}
	return out.String()
}

// Cut shortens text that is too long for a message.
func Cut(s string) string {
	const most = 300
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "..."
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// A Palette colours text if it is true.
type Palette bool

// PaletteFor colours only a terminal, and honours NO_COLOR.
func PaletteFor(f *os.File) Palette {
	return Palette(os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(f))
}

// Good marks what holds or helps.
func (p Palette) Good(s string) string { return p.paint("32", s) }

// Warn marks what deserves a look.
func (p Palette) Warn(s string) string { return p.paint("33", s) }

// Bad marks what fails.
func (p Palette) Bad(s string) string { return p.paint("31", s) }

func (p Palette) paint(code, s string) string {
	if !p {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}
