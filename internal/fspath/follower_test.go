//go:build unix

package fspath

import (
	"os"
	"reflect"
	"testing"
)

func TestFollowerAgreesWithFollow(t *testing.T) {
	dir := t.TempDir()
	for name, target := range map[string]string{"here": ".", "up": "..", "dangling": "missing/deeper", "loop": "loop"} {
		if err := os.Symlink(target, dir+"/"+name); err != nil {
			t.Fatal(err)
		}
	}
	names := []string{"here", "up", "dangling", "loop", "missing", "..", ""}
	follower := Follower{}
	for _, a := range names {
		for _, b := range names {
			for _, c := range names {
				path := dir + "/" + a + "/" + b + "/" + c
				if got, want := follower.Follow(path), Follow(path); !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %v, want %v", path, got, want)
				}
			}
		}
	}
}
