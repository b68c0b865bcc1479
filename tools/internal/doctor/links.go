package doctor

import "github.com/contain/contain/internal/hardlink"

const maxListedLinks = 50

// scanLinks finds the files in the root that a run would detach.
func (r *Report) scanLinks(progress func(string)) {
	paths := hardlink.Find(hardlink.Places{Dirs: []string{r.Root}}, progress)
	r.HardLinks, r.HardLinkCount, r.scanned = paths[:min(len(paths), maxListedLinks)], len(paths), r.Refusal == ""
}
