package doctor

import (
	"net"
	"os"
	"slices"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
)

func TestDaemonsAreListedWithWhetherARunReachesThem(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("/tmp", "daemon")
	check(err)
	defer os.RemoveAll(dir)
	live, err := net.Listen("unix", dir+"/live")
	check(err)
	defer live.Close()
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir + "/stale"})
	check(err)
	stale.SetUnlinkOnClose(false)
	check(stale.Close())
	state := t.TempDir()
	check(os.Symlink(dir+"/live", state+"/control"))
	bindings := []catalog.Binding{{Name: "agent", Daemons: []catalog.Place{catalog.Place(dir), catalog.Place(state)}}}

	for _, c := range []struct {
		restrictions core.Restrictions
		enforced     core.Feature
		reachable    bool
	}{
		{reachable: true},
		{restrictions: core.Restrictions{PrivateTempHidden: []string{dir}}, reachable: true},
		{restrictions: core.Restrictions{PrivateTempHidden: []string{dir}}, enforced: core.FeaturePrivateTemp},
		{enforced: core.FeaturePrivateTemp, reachable: true},
		{enforced: core.FeatureIsolateSockets},
		{restrictions: core.Restrictions{Sockets: []string{dir}}, enforced: core.FeatureIsolateSockets, reachable: true},
	} {
		p, err := core.NewPolicy(t.TempDir())
		check(err)
		p, err = p.Restrict(c.restrictions)
		check(err)
		want := []Daemon{
			{Provider: "agent", Socket: dir + "/live", Listening: true, Reachable: c.reachable},
			{Provider: "agent", Socket: dir + "/stale", Reachable: c.reachable},
		}
		if got := findDaemons(bindings, environ.Own(), p, []core.Feature{c.enforced}); !slices.Equal(got, want) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
