package safetoml

import "testing"

func TestListsAreEditedInPlace(t *testing.T) {
	key := []string{"p", "a b", "l"}
	for _, c := range []struct{ before, added, removed string }{
		{before: "[p.'a b']\nl = [] # [c]\n", added: "[p.'a b']\nl = [\"n\"] # [c]\n"},
		{before: "\ufeffp.'a b'.l = [\r\n 'x', # c\r\n]", added: "\ufeffp.'a b'.l = [\r\n 'x', \"n\", # c\r\n]"},
		{
			before:  "[p]\n# c\n'a b'.r = '''\n[q]\n'''\n",
			added:   "[p]\n\"a b\".l = [\"n\"]\n# c\n'a b'.r = '''\n[q]\n'''\n",
			removed: "[p]\n\"a b\".l = []\n# c\n'a b'.r = '''\n[q]\n'''\n",
		},
		{
			before:  "[p.'a b']\nl = [\n\"n\" # c, d\n, 'x']\n",
			added:   "[p.'a b']\nl = [\n\"n\" # c, d\n, 'x', \"n\"]\n",
			removed: "[p.'a b']\nl = [\n # c, d\n'x']\n",
		},
	} {
		added, err := AddToList(c.before, key, "n")
		if err != nil || added != c.added {
			t.Errorf("adding to %q gave %q, %v", c.before, added, err)
		}
		if c.removed == "" {
			c.removed = c.before
		}
		if removed, err := RemoveFromList(added, key, func(v string) bool { return v == "n" }); err != nil || removed != c.removed {
			t.Errorf("removing from %q gave %q, %v", added, removed, err)
		}
	}
	if text, err := AddToList("p = {'a b' = {l = []}}", key, "n"); err == nil {
		t.Errorf("an inline table became %q", text)
	}
}
