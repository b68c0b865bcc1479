package observe

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// Sockets says which of the Unix sockets that were bound outside a run are closed to it.
type Sockets struct {
	Open     Grants   // if not nil, all with a path but these
	Covered  []string // these, by mounts
	Abstract bool     // all that have no path

	own sync.Map // the names that the run has bound
}

// socketAddress returns the name that bind or connect was given: a path, or "@"
// and an abstract name. It is empty for any other kind of address.
func (c call) socketAddress() string {
	const familySize = 2
	address := make([]byte, min(max(c.Args.Int(seccomp.Third), familySize), unix.SizeofSockaddrUnix))
	_, err := c.Read(c.Args.Get(seccomp.Second), address)
	if err != nil || len(address) == familySize || binary.NativeEndian.Uint16(address) != unix.AF_UNIX {
		return ""
	}
	if name := address[familySize:]; name[0] == 0 {
		return string(bytes.ReplaceAll(name, []byte{0}, []byte("@"))) // as /proc/net/unix spells it
	}
	path, _, _ := bytes.Cut(address[familySize:], []byte{0})
	if bytes.HasPrefix(path, []byte("@")) {
		return "./" + string(path)
	}
	return string(path)
}

func (c call) bind() *core.Refusal {
	name := c.socketAddress()
	if strings.HasPrefix(name, "@") {
		c.Sockets.own.Store(name, true)
		return nil
	}
	entry, err := c.Walk(caller.Name{DirFD: unix.AT_FDCWD, Path: name})
	if existsAlready := entry.File >= 0; err != nil || existsAlready {
		return nil
	}
	c.Sockets.own.Store(c.EntryPath(entry), true)
	return c.checkEntry(core.OpCreate, entry)
}

func (c call) connect() *core.Refusal {
	name, isClosed := c.socketAddress(), false
	if strings.HasPrefix(name, "@") {
		table, _ := os.ReadFile("/proc/net/unix")
		isClosed = c.Sockets.Abstract && strings.Contains(string(table), " "+name+"\n")
	} else if socket, err := c.Walk(caller.Name{DirFD: unix.AT_FDCWD, Path: name, Follow: follow}); err == nil && socket.File >= 0 {
		name = c.PathOf(socket.File)
		isSocket := caller.InfoOf(socket.File).Type == unix.S_IFSOCK
		isClosed = slices.Contains(c.Sockets.Covered, name) || isSocket && c.Sockets.Open != nil && !c.Sockets.Open.Holds(c.Caller, socket)
	}
	if _, isOwn := c.Sockets.own.Load(name); isOwn || !isClosed {
		return nil
	}
	return &core.Refusal{Op: core.OpConnect, Path: name}
}
