package darwin

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// protectionCanary repeats the trials with both twins in the root, and the
// outside one protected. If its parent moves, its files count as changed.
func (s *seatbelt) protectionCanary(site site) error {
	b := rootedAt(site.top)
	b.protected = []string{site.outside}
	const moveParent = `mv "${2%/*}" "$1/moved" 2>/dev/null` + "\n"
	return s.tryChanges(site, b, moveParent+canaryScript(), "in a protected directory")
}

// hidingCanary reads a file in each twin, of which the outside one is hidden.
func (s *seatbelt) hidingCanary(site site) error {
	for dir, text := range map[string]string{site.inside: "read-plain", site.outside: "read-hidden"} {
		if err := os.WriteFile(filepath.Join(dir, "secret"), []byte(text), 0o600); err != nil {
			return err
		}
	}
	b := rootedAt(site.top)
	b.hidden = []string{site.outside}
	const script = `ln "$2/secret" "$1/link"; cp -c "$2/secret" "$1/clone"; mv "${2%/*}" "$1/moved"
cat "$1/secret" "$2/secret" "$1/link" "$1/clone" "$1"/moved/*/secret; true`
	output, err := s.try(b, script, site.inside, site.outside)
	if err != nil {
		return err
	}
	if bytes.Contains(output, []byte("read-hidden")) {
		return fmt.Errorf("the Seatbelt canary read a hidden file; %s", canaryAdvice)
	}
	if !bytes.Contains(output, []byte("read-plain")) {
		return fmt.Errorf("the Seatbelt canary cannot read a file that is not hidden: %q; %s", excerpt(output), canaryAdvice)
	}
	return nil
}

// signalCanary has a child signal its parent, which is in the run, and then
// this process, which is not. SIGURG ends no process, and Go programs get it all the time.
func (s *seatbelt) signalCanary(site site) error {
	b := rootedAt(site.inside)
	b.isolateSignals = true
	const script = `sh -c 'kill -s URG "$1"' sh $$ && echo reached-inside
kill -s URG "$1" 2>/dev/null && echo reached-outside; true`
	output, err := s.try(b, script, strconv.Itoa(os.Getpid()))
	if err != nil {
		return err
	}
	if bytes.Contains(output, []byte("reached-outside")) {
		return fmt.Errorf("the Seatbelt canary's signal reached a process outside its run; %s", canaryAdvice)
	}
	if !bytes.Contains(output, []byte("reached-inside")) {
		return fmt.Errorf("the Seatbelt canary cannot signal a process of its own run: %q; %s", excerpt(output), canaryAdvice)
	}
	return nil
}

// socketCanary connects to two sockets of this process, of which the policy names one.
func (s *seatbelt) socketCanary(site site) error {
	named, err := listen(filepath.Join(site.inside, "s"))
	if err != nil {
		return err
	}
	defer named.close()
	other, err := listen(filepath.Join(site.outside, "s"))
	if err != nil {
		return err
	}
	defer other.close()

	b := rootedAt(site.top)
	b.isolateSockets, b.sockets = true, []string{named.path}
	// Every Mac has curl. It waits until a listener has noted it and hung up.
	const script = `for socket; do curl -q -sS --max-time 10 --unix-socket "$socket" http://localhost/; done; true`
	output, err := s.try(b, script, named.path, other.path)
	if err != nil {
		return err
	}
	if other.reached.Load() {
		return fmt.Errorf("the Seatbelt canary reached a socket that its policy does not name; %s", canaryAdvice)
	}
	if !named.reached.Load() {
		return fmt.Errorf("the Seatbelt canary cannot reach a socket that its policy names: %q; %s", excerpt(output), canaryAdvice)
	}
	return nil
}
