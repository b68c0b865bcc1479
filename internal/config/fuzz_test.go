package config

import (
	"strings"
	"testing"
)

func FuzzConfig(f *testing.F) {
	f.Add("[projects.x]\nroot = '/x'\nwith = [\"git\"]\n[providers]\ny = {write_paths = []} # '''")
	f.Add("[contain]\nprofile = 'dev'\nisolate = ['signals', 1]\ncheckpoint = true")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse("/config.toml", text)
		messages := file.warnings
		if err != nil {
			messages = append(messages, err.Error())
		}
		if got := strings.Join(messages, ""); strings.ContainsAny(got, "\x1b\n") {
			t.Errorf("control code in %q", got)
		}
	})
}
