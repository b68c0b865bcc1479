//go:build undo && linux

package undo

import (
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	// An idle server with these settings writes nothing, so its files can be compared.
	postgresSettings = `
		listen_addresses = '127.0.0.1'
		unix_socket_directories = ''
		shared_buffers = 8MB
		fsync = off
		autovacuum = off
		bgwriter_lru_maxpages = 0
		wal_level = minimal
		max_wal_senders = 0`

	postgresStart = `pg_ctl -s -D pgdata -l "$TMPDIR/log" start || { cat "$TMPDIR/log"; false; };`
	postgresStop  = `pg_ctl -s -D pgdata stop;`
	postgresCrash = `pg_ctl -s -D pgdata -m immediate stop;`
	postgresFill  = `psql -qc 'create extension amcheck; create table t(id serial primary key, v text); create index on t(v);
		insert into t(v) select md5(random()::text) from generate_series(1, 5000)';`
	postgresShrink = `psql -q -c 'delete from t where id % 3 > 0' -c 'vacuum full t' -c checkpoint;`
	postgresWrite  = `psql -q -c 'insert into t(v) select md5(random()::text) from generate_series(1, 50)' -c checkpoint;`
	postgresCheck  = `pg_amcheck --heapallindexed --parent-check --relation 'public.*' --relation 'pg_catalog.pg_class';
		psql -Atc 'select count(*), md5(string_agg(v, $$ $$ order by id)) from t';`
	postgresChecksums = `pg_checksums --check -D pgdata >&2;`
)

var postgres = program{
	name: "pgdata",
	// The copy has a port of its own, and must not take a live server's lock for its own.
	inspect: `export PGPORT=$COPY_PORT; rm -f pgdata/postmaster.pid;` + postgresStart + postgresCheck + postgresStop + postgresChecksums,
}

var portsTried atomic.Int32

// freePort counts up from below the range that the kernel hands out, so that no client or other test takes it.
func (w *world) freePort() int {
	for {
		port := 20000 + int(portsTried.Add(1))
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil || port > 21000 {
			w.must(err)
			w.must(listener.Close())
			return port
		}
	}
}

func newPostgres(t *testing.T) *world {
	w := newWorld(t)
	w.need("initdb", "pg_ctl", "psql", "pg_amcheck", "pg_checksums")
	w = w.with("PGHOST=127.0.0.1", "PGDATABASE=postgres", "SETTINGS="+postgresSettings,
		fmt.Sprint("PGPORT=", w.freePort()), fmt.Sprint("COPY_PORT=", w.freePort()))
	w.Cleanup(func() {
		// A lock file that came back names a process that is not ours to end, unless it works in that directory.
		w.in(".").try(`for d in "$APP/pgdata" "$TOP/copy/pgdata"; do
			if [ "/proc/$(head -1 "$d/postmaster.pid")/cwd" -ef "$d" ]; then pg_ctl -D "$d" -m immediate stop; fi
		done`)
	})
	return w
}

func TestPostgreSQLStaysSound(t *testing.T) {
	template := newPostgres(t)
	template.sh(`initdb --no-sync --data-checksums --wal-segsize 1 --auth trust pgdata; echo "$SETTINGS" >>pgdata/postgresql.conf;` +
		postgresStart + postgresFill + postgresStop + `rm -r pgdata/base/1 pgdata/base/4`) // the templates only take time
	original := template.data(postgres)

	const byPart = "-- pgdata/base"
	shrink := func(w *world) { w.dev(postgresStart + postgresShrink + postgresStop) }
	for name, c := range map[string]struct {
		play func(*world)
		live bool
		ways ways
	}{
		"stopped": {
			play: shrink,
			ways: ways{"": back, "--force": back, byPart: backOrLeft},
		},
		"a crash in the run": {
			play: func(w *world) { w.dev(postgresStart + postgresShrink + postgresCrash) },
			ways: ways{"": back, "-- pgdata/pg_wal": backOrLeft},
		},
		"a later write": {
			play: func(w *world) { shrink(w); w.sh(postgresStart + postgresWrite + postgresStop) },
			ways: ways{"": left, "--force": backOrLeft, byPart: left},
		},
		"started after the run, and idle": {
			play: func(w *world) { shrink(w); w.sh(postgresStart) },
			live: true,
			ways: ways{"": left, "--force": left},
		},
		"running all along": {
			play: func(w *world) { w.sh(postgresStart); w.dev(postgresShrink) },
			live: true,
			ways: ways{"": left, "--force": left, byPart: left},
		},
		"running at the checkpoint, and stopped in the run": {
			play: func(w *world) { w.sh(postgresStart); w.devWhile(postgresShrink, func() { w.sh(postgresStop) }) },
			ways: ways{"": backOrLeft, byPart: backOrLeft},
		},
		"running at the checkpoint, and stopped later": {
			play: func(w *world) { w.sh(postgresStart); w.dev(postgresShrink); w.sh(postgresStop) },
			ways: ways{"": backOrLeft, "--force": backOrLeft},
		},
	} {
		for args, want := range c.ways {
			t.Run(name+"/undo "+args, func(t *testing.T) {
				w := newPostgres(t)
				w.sh(`cp -a ` + template.path("pgdata") + ` .`)
				c.play(w)
				w.checkUndo(postgres, original, want, strings.Fields(args))
				if c.live && !w.Failed() {
					w.expectStatus(w.try(postgresWrite+postgresCheck+postgresStop+postgresChecksums), 0)
				}
			})
		}
	}
}
