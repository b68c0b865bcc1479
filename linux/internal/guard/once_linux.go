package guard

import "github.com/contain/contain/linux/internal/seccomp"

// Answer answers one call. The listener must have polled readable.
func (g *Guard) Answer(listener seccomp.Listener) { listener.AnswerOne(g.answer) }
