//go:build linux || darwin

package doctor

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"testing"
)

func TestALargeTreeShowsProgressAndAShortList(t *testing.T) {
	const files = maxListedLinks + 10
	r, outside := Report{Root: t.TempDir()}, t.TempDir()
	for i := range files {
		name := "/" + strconv.Itoa(i)
		if err := errors.Join(os.WriteFile(outside+name, nil, 0o600), os.Link(outside+name, r.Root+name)); err != nil {
			t.Fatal(err)
		}
	}
	var progress []int
	r.scanLinks(25, func(files int) { progress = append(progress, files) })
	if r.HardLinkCount != files || len(r.HardLinks) != maxListedLinks || !slices.Equal(progress, []int{25, 50}) {
		t.Errorf("%d links, %d listed, progress %v", r.HardLinkCount, len(r.HardLinks), progress)
	}
}
