package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// parts are the files that a guest takes from Debian.
type parts struct {
	busybox, kernel string
	modules         []string
}

// download returns the parts of each guest, and keeps them in cache.
func download(ctx context.Context, cache string, guests []guest) ([]parts, error) {
	all := make([]parts, len(guests))
	updated := map[archive]bool{}
	for i, g := range guests {
		debian := archive{filepath.Join(cache, g.arch.name), g.arch.name}
		if !updated[debian] {
			if err := debian.update(ctx); err != nil {
				return nil, err
			}
			updated[debian] = true
		}
		busybox, err := debian.fetch(ctx, "busybox-static", "bin/busybox", "busybox")
		if err != nil {
			return nil, err
		}
		kernel, modules, err := debian.kernel(ctx, g.series)
		if err != nil {
			return nil, err
		}
		all[i] = parts{busybox, kernel, modules}
	}
	return all, nil
}

// An archive is Debian's packages for one architecture. It has apt state of its
// own, so it needs no root and installs nothing.
type archive struct{ dir, arch string }

func (a archive) apt(ctx context.Context, dir, tool string, args ...string) (string, error) {
	var options []string
	for _, option := range []string{
		"APT::Architecture=" + a.arch, "APT::Architectures=" + a.arch, "Acquire::Languages=none", "Acquire::Retries=3",
		"Dir::State::Lists=" + a.dir + "/lists", "Dir::State::status=" + os.DevNull, "Dir::Cache=" + a.dir,
	} {
		options = append(options, "-o", option)
	}
	return command(ctx, dir, nil, tool, slices.Concat(options, args)...)
}

func (a archive) update(ctx context.Context) error {
	if err := os.MkdirAll(a.dir+"/lists/partial", 0o755); err != nil {
		return err
	}
	_, err := a.apt(ctx, a.dir, "apt-get", "update")
	return err
}

var dependsOnImage = regexp.MustCompile(`Depends: linux-image-(\S+)`)

// kernel returns the current image of a series, which a metapackage names, and its
// modules for overlay and autofs, which may be compressed.
func (a archive) kernel(ctx context.Context, series string) (image string, modules []string, err error) {
	meta := "linux-image" + series + "-cloud-" + a.arch
	out, err := a.apt(ctx, a.dir, "apt-cache", "depends", meta)
	if err != nil {
		return "", nil, err
	}
	match := dependsOnImage.FindStringSubmatch(out)
	if match == nil {
		return "", nil, fmt.Errorf("%s names no kernel; apt's sources must be Debian 12's, with its security updates", meta)
	}
	version := match[1]
	if image, err = a.fetch(ctx, "linux-image-"+version, "boot/vmlinuz-"+version, "vmlinuz-"+version); err != nil {
		return "", nil, err
	}
	for _, name := range []string{"overlay", "autofs4"} {
		module, err := a.fetch(ctx, "linux-image-"+version, "*/"+name+".ko*", name+"-"+version)
		if err != nil {
			return "", nil, err
		}
		modules = append(modules, module)
	}
	return image, modules, nil
}

// fetch returns a copy of the one file of a package that matches pattern, cached under name.
func (a archive) fetch(ctx context.Context, pkg, pattern, name string) (string, error) {
	cached := filepath.Join(a.dir, name)
	if _, err := os.Stat(cached); err == nil {
		return cached, nil
	}
	dir, err := os.MkdirTemp(a.dir, "download")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if _, err := a.apt(ctx, dir, "apt-get", "download", pkg); err != nil {
		return "", err
	}
	if _, err := command(ctx, dir, nil, "sh", "-c", `dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards "./$0" >file`, pattern); err != nil {
		return "", err
	}
	return cached, os.Rename(filepath.Join(dir, "file"), cached)
}
