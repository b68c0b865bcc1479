package linux_test

import (
	"log"
	"os"
	"testing"

	"github.com/contain/contain/linux"
)

// TestMain does for the examples what they ask of a program's main.
func TestMain(m *testing.M) {
	if handled, err := linux.MaybeRunHelper(os.Args); handled {
		log.Fatal(err)
	}
	m.Run()
}
