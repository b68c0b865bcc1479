package seccomp

// AnswerOne replies to one call. The listener must have polled readable.
func (l Listener) AnswerOne(handle func(*Call) Reply) {
	l.wakeOnSameCPU()
	if call, err := l.receive(); err == nil {
		call.send(handle(call))
	}
}
