package snapshot

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/contain/contain/internal/checkpoint/pack"
)

// A stored file must get the same hash from every release, or it would seem changed.
func TestWhereContentsAreCutNeverChanges(t *testing.T) {
	contents := make([]byte, 1500<<10)
	random := rand.NewChaCha8([32]byte{})
	_, _ = random.Read(contents[:700<<10])
	_, _ = random.Read(contents[1000<<10:])
	list, size, err := fileCut.split(inMemory{bytes.NewReader(contents)}, int64(len(contents)), func(blob []byte, offset int64) (pack.Hash, error) {
		if !bytes.HasPrefix(contents[offset:], blob) {
			t.Errorf("the chunk at %d is not what lies there", offset)
		}
		return sha256.Sum256(blob), nil
	})
	if err != nil || size != int64(len(contents)) {
		t.Fatal(size, err)
	}
	chunks, err := parseChunks(list)
	got := ""
	for _, c := range chunks {
		got += fmt.Sprint(c.length, " ", c.isHole(), ", ")
	}
	if want := "133439 false, 191703 false, 148771 false, 242951 false, 4032 false, 262144 true, 171376 false, 170668 false, 133748 false, 77168 false, "; got != want || err != nil {
		t.Errorf("the chunks are %q (%v), want %q", got, err, want)
	}
}
