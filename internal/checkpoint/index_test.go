//go:build linux || darwin

package checkpoint

import "testing"

// The damage is to the first entry's time, so git lists the same entries as before.
func TestADamagedIndexIsNotTakenForARefreshedOne(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			w := newWorld(t)
			w.sh("git init -q --object-format=" + format + "; echo a >a; git add a; git commit -qm one")
			refreshed := w.run("cp .git/index $O/index; touch -t 200101010000 a; git status; ! cmp .git/index $O/index")
			if lines := refreshed.Lines(); len(lines) > 0 {
				t.Errorf("a refreshed index counts as a change: %q", lines)
			}

			damaged := w.run("cp .git/index $O/index; printf edit | dd of=.git/index bs=1 seek=12 conv=notrunc; git ls-files; ! git fsck")
			w.undo(damaged.ID)
			w.sh("git fsck; cmp .git/index $O/index")
		})
	}
}
