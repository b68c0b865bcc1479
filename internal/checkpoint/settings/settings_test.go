package settings

import (
	"fmt"
	"testing"
)

func TestRevert(t *testing.T) {
	for _, c := range []struct{ name, before, after, now, want, left string }{
		{name: "new.json", after: `{"a":1,"servers":{"x":1}}`, want: `{"a":1}`},
		{
			name: "kept.json", before: `{"servers":{"old":1}}`, after: `{"servers":{"old":1,"a/b":2}}`,
			now: bom + "{\r\n  \"big\": 12345678901234567890,\r\n  \"servers\": {\"old\": 1, \"a/b\": 2, \"mine\": 3}\r\n}", want: bom + "{\r\n  \"big\": 12345678901234567890,\r\n  \"servers\": {\"old\": 1, \"mine\": 3}\r\n}",
		},
		{name: "deleted.jsonc", before: `{"projects":{"p":{"servers":{"x":1}}}}`, after: "// mine\n{}", want: "// mine\n" + `{"projects":{"p":{"servers":{"x":1}}}}`},
		{name: "again.json", before: `{"servers":{"x":1}}`, after: `{"servers":{"x":2}}`, now: `{"servers":{"x":3}}`, want: `{"servers":{"x":3}}`, left: "servers.x"},
		{
			name: "tables.toml", before: "a = 1\n[servers.old]\nargs = [\n  'x',\n]\n", after: "a = 2 # mine\n[servers.new]\ncommand = '''\n[x]\n'''\n[other]\nb = 1",
			want: "a = 2 # mine\n[other]\nb = 1\n[servers.old]\nargs = [\n  'x',\n]\n",
		},
		{name: "top.toml", before: "servers = ['a']\n", after: "servers = ['b']\n[other]\nb = 1\n", want: "servers = ['a']\n[other]\nb = 1\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.now == "" {
				c.now = c.after
			}
			parse := func(text string) File {
				file, err := Parse(c.name, []byte(text))
				if err != nil {
					t.Fatal(err)
				}
				return file
			}
			r, err := Revert(parse(c.before), parse(c.after), parse(c.now), []string{"servers", "projects.*.servers"}, false)
			if err != nil || string(r.Text) != c.want || fmt.Sprint(r.Left) != "["+c.left+"]" {
				t.Errorf("got %q, left %q, %v; want %q", r.Text, r.Left, err, c.want)
			}
		})
	}
}
