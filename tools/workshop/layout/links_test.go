package layout

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*?)\s*$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	faults, links := checkLinks(t, os.DirFS("../../.."))
	if links == 0 {
		t.Fatal("found no links")
	}
	for _, fault := range faults {
		t.Error(fault)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	const page = "# Page\n## A user's `--flag`\n## Twice\n## Twice\n```sh\n# comment\n```\n"
	for text, wantFaults := range map[string]int{
		"[a](docs/page.md#a-users---flag)": 0,
		"[a](docs/page.md#twice-1)":        0,
		"[a](#top) and [b](docs)":          0,
		"[a](https://example.com/#b)":      0,
		"`table[i](argument)`":             0,
		"[`a`](docs/gone.md)":              1,
		"[a](docs/page.md#gone)":           1,
		"[a](docs/page.md#comment)":        1,
		"[a](#page)":                       1,
		"[a](../README.md)":                1,
	} {
		tree := fstest.MapFS{"README.md": {Data: []byte("# Top\n" + text)}, "CHANGELOG.md": {}, "docs/page.md": {Data: []byte(page)}}
		faults, _ := checkLinks(t, tree)
		if len(faults) != wantFaults {
			t.Errorf("%s: got the faults %q; want %d", text, faults, wantFaults)
		}
	}
}

// checkLinks follows each relative link in the README, the changelog and the pages under docs.
func checkLinks(t *testing.T, tree fs.FS) (faults []string, links int) {
	t.Helper()
	pages, err := fs.Glob(tree, "docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		text, err := readProse(tree, page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			target := match[1]
			if strings.Contains(target, "://") {
				continue
			}
			links++
			if err := follow(tree, page, target); err != nil {
				faults = append(faults, fmt.Sprintf("%s: the link to %s is broken: %v", page, target, err))
			}
		}
	}
	return faults, links
}

func follow(tree fs.FS, page, target string) error {
	name, anchor, hasAnchor := strings.Cut(target, "#")
	file := page
	if name != "" {
		file = path.Join(path.Dir(page), name)
	}
	if !hasAnchor {
		_, err := fs.Stat(tree, file)
		return err
	}
	text, err := readProse(tree, file)
	if err != nil {
		return err
	}
	if !slices.Contains(anchors(text), anchor) {
		return fmt.Errorf("%s has no such heading", file)
	}
	return nil
}

// readProse leaves out code blocks, where a comment looks like a heading.
func readProse(tree fs.FS, page string) (string, error) {
	text, err := fs.ReadFile(tree, page)
	return codeBlock.ReplaceAllString(string(text), ""), err
}

// anchors names each heading as GitHub does, which numbers the repeated ones.
func anchors(text string) []string {
	var names []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		repeats := seen[name]
		seen[name]++
		if repeats > 0 {
			name = fmt.Sprintf("%s-%d", name, repeats)
		}
		names = append(names, name)
	}
	return names
}
