package wire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/contain/contain/core"
)

// A flag carries one part of a request. Every flag takes a value, so no path
// can be mistaken for a flag.
type flag struct {
	name       string
	repeatable bool
	values     func() []string // one for each time that the flag is given
	add        func(value string)
}

// flags returns the helper's flags, bound to the fields of r.
func (r *Request) flags() []flag {
	restrictions := &r.restrictions
	return []flag{
		{name: "--root", values: func() []string { return []string{r.root} }, add: func(path string) { r.root = path }},
		switchFlag("--checked", &r.checked),
		listFlag("--write", &r.writes),
		listFlag("--checked-dir", &r.dirs),
		listFlag("--accept-gap", &r.gaps),
		textFlag("--namespaces", &restrictions.Namespaces),
		textFlag("--private-tmp", &restrictions.PrivateTemp),
		textFlag("--private-tmp-dir", &restrictions.PrivateTempDir),
		listFlag("--private-tmp-hide", &restrictions.PrivateTempHidden),
		protectFlag("--protect", &restrictions.Protected, false),
		protectFlag("--try-protect", &restrictions.Protected, true),
		protectFlag("--hide", &restrictions.Hidden, false),
		protectFlag("--try-hide", &restrictions.Hidden, true),
		textFlag("--isolate-signals", &restrictions.IsolateSignals),
		textFlag("--isolate-sockets", &restrictions.IsolateSockets),
		listFlag("--socket", &restrictions.Sockets),
		listFlag("--known-socket", &restrictions.KnownSockets),
		overrideFlag("--home", &r.home),
		overrideFlag("--tmpdir", &r.tmpdir),
		textFlag("--program", &r.Program),
	}
}

// switchFlag is left out when it is false.
func switchFlag(name string, field *bool) flag {
	values := func() []string {
		if !*field {
			return nil
		}
		return []string{"true"}
	}
	return flag{name: name, values: values, add: func(value string) { *field = value != "false" }}
}

// textFlag is left out when its field is empty.
func textFlag[T ~string](name string, field *T) flag {
	values := func() []string {
		if *field == "" {
			return nil
		}
		return []string{string(*field)}
	}
	return flag{name: name, values: values, add: func(value string) { *field = T(value) }}
}

// overrideFlag tells an empty value from none.
func overrideFlag(name string, field **string) flag {
	values := func() []string {
		if *field == nil {
			return nil
		}
		return []string{**field}
	}
	return flag{name: name, values: values, add: func(value string) { *field = &value }}
}

func listFlag[T ~string](name string, field *[]T) flag {
	values := func() (texts []string) {
		for _, value := range *field {
			texts = append(texts, string(value))
		}
		return texts
	}
	return flag{name: name, repeatable: true, values: values, add: func(value string) { *field = append(*field, T(value)) }}
}

func protectFlag(name string, field *[]core.Protection, optional bool) flag {
	add := func(path string) { *field = append(*field, core.Protection{Path: path, Optional: optional}) }
	return flag{name: name, repeatable: true, values: func() []string { return protectedPaths(*field, optional) }, add: add}
}

// Args returns the arguments that [Parse] turns back into r.
func (r Request) Args() []string {
	var args []string
	for _, f := range r.flags() {
		for _, value := range f.values() {
			args = append(args, f.name, value)
		}
	}
	return slices.Concat(args, []string{"--"}, r.Command)
}

// Parse reads the helper's arguments. It looks at no file.
func Parse(args []string) (Request, error) {
	malformed := func(format string, a ...any) (Request, error) {
		return Request{}, fmt.Errorf("malformed helper arguments: %w; see contain-helper --help", fmt.Errorf(format, a...))
	}
	var r Request
	flags, seen := r.flags(), map[string]bool{}
	for len(args) > 0 && args[0] != "--" {
		name, value, hasValue := strings.Cut(args[0], "=")
		if !strings.HasPrefix(name, "-") {
			return malformed("%q comes before --", args[0])
		}
		args = args[1:]
		if !hasValue && len(args) > 0 {
			value, args, hasValue = args[0], args[1:], true
		}
		i := slices.IndexFunc(flags, func(f flag) bool { return f.name == name })
		switch {
		case i < 0:
			return malformed("unknown flag %q", name)
		case !hasValue:
			return malformed("%s needs a value", name)
		case seen[name] && !flags[i].repeatable:
			return malformed("%s is given twice", name)
		}
		seen[name] = true
		flags[i].add(value)
	}
	if !seen["--root"] {
		return malformed("--root is missing")
	}
	if len(args) < 2 {
		return malformed("%w", core.ErrNoCommand)
	}
	r.Command = args[1:]
	return r, nil
}
