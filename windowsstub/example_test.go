package windowsstub_test

import (
	"errors"
	"fmt"

	"github.com/contain/contain/core"
	"github.com/contain/contain/windowsstub"
)

func Example() {
	_, _, err := windowsstub.Backend{}.Wrap(core.Policy{}, "codex", nil)
	fmt.Println(errors.Is(err, core.ErrContainmentUnavailable))
	fmt.Println(err)
	// Output:
	// true
	// containment is unavailable: native Windows has no write boundary; run this under WSL 2, with the checkout in its Linux file system
}
