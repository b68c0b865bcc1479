//go:build linux || darwin

package supervisor

import (
	"encoding/binary"
	"io"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// A kind says what a message means.
type kind byte

// From the front to the supervisor. The first is the job.
const (
	runJob    kind = iota + 1 // see encodeJob
	signalled                 // the signal that the front has got
	caughtUp                  // it has told of every signal that it had got before a catchUp
	resumed                   // it has dealt with a stopped, and is running
	heard                     // it has dealt with a reported
)

// From the supervisor to the front. The first is refused, notExecuted or started.
const (
	refused     kind = iota + 101 // the boundary's answer
	notExecuted                   // the errno
	started                       // the command's pid, and the boundary's answer
	catchUp                       // asks for a caughtUp
	stopped                       // the signal that stopped the command
	reported                      // the boundary's report
	ended                         // see encodeEnd
)

// A message has fields that may hold any bytes, as arguments and paths do.
type message struct {
	kind   kind
	fields []string
}

// text takes the next field. Past the last they are empty.
func (m *message) text() (next string) {
	if len(m.fields) > 0 {
		next, m.fields = m.fields[0], m.fields[1:]
	}
	return next
}

func (m *message) number() int {
	n, _ := strconv.Atoi(m.text())
	return n
}

// list takes what [counted] made.
func (m *message) list() (items []string) {
	for range m.number() {
		items = append(items, m.text())
	}
	return items
}

func counted(items []string) []string { return append([]string{strconv.Itoa(len(items))}, items...) }

// A link is one end of the socket between the front and the supervisor.
type link struct {
	socket  *os.File
	sending sync.Mutex
}

func newLink(fd int) *link {
	_ = unix.SetNonblock(fd, true) // so that reading it holds no thread
	return &link{socket: os.NewFile(uintptr(fd), "link")}
}

// A message begins with its kind and the size of the rest. Each field begins with its length.
const headerSize = 5

// send fails only if the other end has gone, which receive finds out too.
func (l *link) send(k kind, fields ...string) {
	data := make([]byte, headerSize)
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	data[0] = byte(k)
	binary.NativeEndian.PutUint32(data[1:], uint32(len(data)-headerSize))
	l.sending.Lock()
	defer l.sending.Unlock()
	_, _ = l.socket.Write(data)
}

// receive returns false once the other end has gone.
func (l *link) receive() (m message, ok bool) {
	var header [headerSize]byte
	if _, err := io.ReadFull(l.socket, header[:]); err != nil {
		return m, false
	}
	data := make([]byte, binary.NativeEndian.Uint32(header[1:]))
	if _, err := io.ReadFull(l.socket, data); err != nil {
		return m, false
	}
	m.kind = kind(header[0])
	for text, at := string(data), 0; at < len(data); {
		length, size := binary.Uvarint(data[at:])
		start := at + size
		at = start + int(length)
		m.fields = append(m.fields, text[start:at])
	}
	return m, true
}
