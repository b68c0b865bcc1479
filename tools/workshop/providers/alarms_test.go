//go:build providers && linux

package providers

import (
	"strings"
	"testing"
)

// alarm is in the line that names a changed file that runs later.
const alarm = "runs later outside the boundary"

func (u *turn) wantNoAlarm(output string) {
	u.Helper()
	if strings.Contains(output, alarm) {
		u.Errorf("a routine turn raised an alarm:\n%s", output)
	}
}

// The CLI itself adds the server, so this fails if it keeps them where the catalogue does not look.
func TestAnAddedMCPServerRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"claude mcp add --scope user x -- true",
		"claude mcp add --scope local x -- true",
		"claude mcp add --scope project x -- true",
		"codex mcp add x -- true",
		"copilot mcp add x -- true",
		"gemini mcp add --scope user x true",
		"gemini mcp add --scope project x true",
		"qwen mcp add --scope user x true",
		"qwen mcp add --scope project x true",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			u := newTurn(t, cli{env: gemini.env, homeFiles: map[string]string{".claude/.config.json": "{}"}})
			r := u.execute(append([]string{"contain", "dev", "--"}, strings.Fields(line)...)...)
			if r.code != 0 || !strings.Contains(r.notices(), alarm) {
				t.Errorf("want an alarm, got %v", r)
			}
		})
	}
}
