package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/contain/contain/tools/workshop/internal/released"
)

const (
	nothing           = "/bin/true"
	launchRounds      = 500
	sandboxRuntimePkg = "@anthropic-ai/sandbox-runtime@0.0.84"
)

func (l *lab) launches() []result {
	root := l.populate(l.dir(l.disk, "small"), 1000, "x")
	large := l.populate(l.dir(l.disk, "large"), manyFiles, "x")
	contain := l.bin("contain")
	m := raceByName(launchRounds, map[string]trial{
		"bare":               l.launch(bare, root, nothing),
		"linux.Start":        l.launch(guarded(root), root, nothing),
		"minimal Go program": l.launch(bare, root, l.bin("minimal"), root, nothing),
		"contain-helper":     l.launch(bare, root, l.bin("contain-helper"), "--root", root, "--", nothing),
		"contain run":        l.launch(bare, root, contain, "run", "--namespaces", "off", "--", nothing),
		"with namespaces":    l.launch(bare, root, contain, "run", "--namespaces", "require", "--", nothing),
		"no look for links":  l.launch(bare, root, contain, "run", "--namespaces", "require", "--accept-gap", "hardlinks", "--", nothing),
		"bubblewrap":         l.launch(bubblewrap(root), root, nothing),
		"large":              l.launch(bare, large, contain, "run", "--namespaces", "off", "--", nothing),
	})
	for _, name := range []string{"linux.Start", "contain-helper", "contain run", "with namespaces"} {
		l.bars = append(l.bars, newBar(name, m[name], m["bare"], true))
	}
	for _, name := range []string{"bare", "minimal Go program", "bubblewrap"} {
		l.bars = append(l.bars, newBar(name, m[name], m["bare"], false))
	}
	return []result{
		ratio("`contain run` with the guard, to bubblewrap", m["contain run"], m["bubblewrap"], 1.8),
		ratio("`contain run --namespaces require`, to bubblewrap", m["with namespaces"], m["bubblewrap"], 2.3),
		ratio("The same without the look for hard links", m["no look for links"], m["bubblewrap"], 0),
		ratio("`contain run` in 10,000 files, to 1,000", m["large"], m["contain run"], 0),
		ratio("`linux.Start`, to bare `exec.Cmd`", m["linux.Start"], m["bare"], 1.25),
		ratio("`contain-helper`, to the minimal Go program", m["contain-helper"], m["minimal Go program"], 1.15),
	}
}

// devLaunch fills /tmp first, because the private /tmp looks there for sockets.
func (l *lab) devLaunch() []result {
	root := l.populate(l.dir(l.disk, "dev"), 1000, "x")
	check(l.command(root, "git", "init", "-q").Run())
	for i := range 1000 {
		entry := fmt.Sprintf("/tmp/%s-%d", filepath.Base(l.disk), i)
		if i%2 == 0 {
			check(os.Mkdir(entry, 0o700))
		} else {
			check(must(os.OpenFile(entry, os.O_CREATE|os.O_EXCL, 0o600)).Close())
		}
		defer os.Remove(entry)
	}
	m := raceByName(launchRounds, map[string]trial{
		"bare":       l.launch(bare, root, nothing),
		"bubblewrap": l.launch(bubblewrap(root), root, nothing),
		// With auto, a fall back to the guard would go unseen.
		"dev": l.launch(bare, root, l.bin("contain"), "dev", "--namespaces", "require", "--checkpoint=off", "--", nothing),
	})
	l.bars = append(l.bars, newBar("contain dev", m["dev"], m["bare"], true))
	return []result{ratio("`contain dev` with no checkpoint and 1,000 entries in `/tmp`, to bubblewrap", m["dev"], m["bubblewrap"], 2.5)}
}

// againstRelease shows whether launches have become slower since the last release.
func (l *lab) againstRelease() []result {
	source, root := l.dir(l.disk, "release"), l.dir(l.disk, "empty")
	check(released.Extract(source))
	check(released.Build(source, l.dir(source, "bin"), "./tools/cmd/contain", "./helper/cmd/contain-helper"))
	compare := func(measure, program string, args ...string) result {
		m := race(launchRounds,
			l.launch(bare, root, append([]string{l.bin(program)}, args...)...),
			l.launch(bare, root, append([]string{filepath.Join(source, "bin", program)}, args...)...),
		)
		return ratio(measure+", to that of "+released.Commit, m[0], m[1], 1)
	}
	return []result{
		compare("`contain run`", "contain", "run", "--namespaces", "off", "--", nothing),
		compare("`contain-helper`", "contain-helper", "--root", root, "--", nothing),
	}
}

func (l *lab) sandboxRuntime() []result {
	home, root := l.dir(l.disk, "srt"), l.dir(l.disk, "empty")
	install := l.command(home, "npm", "install", "--prefix", home, "--ignore-scripts", "--loglevel=error", "--no-update-notifier", sandboxRuntimePkg)
	install.Env = os.Environ()
	check(install.Run())
	type lists map[string][]string
	settings := filepath.Join(home, "settings.json")
	check(os.WriteFile(settings, must(json.Marshal(map[string]lists{
		"network":    {"allowedDomains": {}, "deniedDomains": {}},
		"filesystem": {"denyRead": {}, "allowWrite": {root}, "denyWrite": {}},
	})), 0o644))
	m := race(11,
		l.launch(bare, root, nothing),
		l.launch(bare, root, l.bin("contain"), "run", "--", nothing),
		l.launch(bare, root, filepath.Join(home, "node_modules/.bin/srt"), "--settings", settings, nothing),
	)
	l.bars = append(l.bars, newBar("sandbox-runtime", m[2], m[0], false))
	return []result{ratio("sandbox-runtime, to `contain run`", m[2], m[1], 0)}
}
