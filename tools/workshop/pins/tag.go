package main

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/mod/semver"
)

// tag marks HEAD as a release. Go finds the version of a module in a directory
// only under the tag DIRECTORY/VERSION. The bare version is for GoReleaser.
func (w *workspace) tag(release string, log io.Writer) error {
	// From v2 on, every module path would need a suffix.
	major := semver.Major(release)
	if semver.Canonical(release) != release || major != "v0" && major != "v1" {
		return fmt.Errorf("%q is not a full version below v2; give one such as v0.1.0", release)
	}
	if err := w.checkCommitted(); err != nil {
		return err
	}
	if err := w.check(); err != nil {
		return err
	}
	tags := []string{release}
	for _, module := range w.modules {
		if w.isReleased(module) {
			tags = append(tags, w.dirs[module]+"/"+release)
		}
	}
	var orders strings.Builder
	for _, tag := range tags {
		fmt.Fprintf(&orders, "create refs/tags/%s HEAD\n", tag)
	}
	// This is one transaction: if a tag exists already, none is made.
	create := w.command(".", "git", "update-ref", "--stdin")
	create.Stdin = strings.NewReader(orders.String())
	if _, err := output(create); err != nil {
		return err
	}
	fmt.Fprintln(log, "Tagged. To publish: git push --atomic origin HEAD", strings.Join(tags, " "))
	return nil
}
