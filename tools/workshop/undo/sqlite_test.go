//go:build undo && linux

package undo

import (
	"fmt"
	"strings"
	"testing"
)

const (
	sqliteCheck = `pragma integrity_check; select count(*), hex(sha3_query('select * from t order by id')) from t;`
	sqliteFill  = `create table t(id integer primary key, v); create index by_v on t(v);
		insert into t select value, hex(randomblob(100)) from generate_series(1, 3000);`
	sqliteShrink = `delete from t where id % 3 > 0; vacuum; pragma wal_checkpoint(truncate);`
	sqliteWrite  = `insert into t(v) select hex(randomblob(100)) from generate_series(1, 50);`
	// With so small a cache, the unfinished transaction spills into the files.
	sqliteUnfinished = `pragma cache_size = 5; begin; update t set v = hex(randomblob(120));`
)

var sqlite = program{
	name:    "app.db",
	inspect: `sqlite3 app.db "` + sqliteCheck + `" >result; test "$(head -1 result)" = ok || { cat result; false; }; cat result`,
}

func sqliteScript(sql string) string { return `sqlite3 app.db "` + sql + `"` }

// sqliteCrash runs sql, and then sqlite3 has itself killed in the middle of a transaction.
func sqliteCrash(sql string) string {
	return sqliteScript(sql+sqliteUnfinished) + ` '.system kill -KILL $PPID' || test -s "$JOURNAL"`
}

func (w *world) startSQLite(sql string) *process {
	w.Helper()
	server := w.start("sqlite3", "-bail", "app.db")
	server.query(sql)
	return server
}

func (p *process) query(sql string) string {
	p.w.Helper()
	_, err := fmt.Fprintf(p.input, "%s\nselect 'ready';\n", sql)
	p.w.must(err)
	return p.awaitReady()
}

func TestSQLiteStaysSound(t *testing.T) {
	const byDatabase, byJournal = "-- app.db", "-- JOURNAL"
	shrink := func(w *world) { w.dev(sqliteScript(sqliteShrink)) }
	for name, c := range map[string]struct {
		prepare string
		play    func(*world) (server *process)
		ways    ways
	}{
		"stopped": {
			play: func(w *world) *process { shrink(w); return nil },
			ways: ways{"": back, "--force": back, byDatabase: back},
		},
		"a live server writes": {
			play: func(w *world) *process {
				server := w.startSQLite(sqliteCheck)
				shrink(w)
				server.query(sqliteWrite)
				return server
			},
			ways: ways{"": left, "--force": left, byDatabase: left},
		},
		"a live server only reads": {
			play: func(w *world) *process { shrink(w); return w.startSQLite(sqliteCheck) },
			ways: ways{"": left, "--force": left, byDatabase: left},
		},
		"a server stops during the run": {
			play: func(w *world) *process {
				server := w.startSQLite(sqliteCheck)
				w.devWhile(sqliteScript(sqliteShrink), func() { w.must(server.stop()) })
				return nil
			},
			ways: ways{"": back, byDatabase: backOrLeft},
		},
		"a later write": {
			play: func(w *world) *process { shrink(w); w.sh(sqliteScript(sqliteWrite)); return nil },
			ways: ways{"": left, "--force": back, byDatabase: left},
		},
		"a later crash": {
			play: func(w *world) *process { shrink(w); w.sh(sqliteCrash(sqliteWrite)); return nil },
			ways: ways{"": left, "--force": backOrLeft, byDatabase: left},
		},
		"a crash in the run": {
			play: func(w *world) *process { w.dev(sqliteCrash(sqliteShrink + sqliteWrite)); return nil },
			ways: ways{"": back, "--force": back, byDatabase: backOrLeft, byJournal: backOrLeft},
		},
		"a crash before the run": {
			prepare: sqliteCrash(sqliteWrite),
			play:    func(w *world) *process { shrink(w); return nil },
			ways:    ways{"": back, "--force": back, byDatabase: backOrLeft, byJournal: backOrLeft},
		},
	} {
		for mode, journal := range map[string]string{"wal": "app.db-wal", "delete": "app.db-journal"} {
			for args, want := range c.ways {
				args = strings.ReplaceAll(args, "JOURNAL", journal)
				t.Run(mode+"/"+name+"/undo "+args, func(t *testing.T) {
					w := newWorld(t).with("JOURNAL=" + journal)
					w.need("sqlite3")
					w.sh(sqliteScript("pragma journal_mode = "+mode+";"+sqliteFill) + "\n" + c.prepare)
					original := w.data(sqlite)
					server := c.play(w)
					w.checkUndo(sqlite, original, want, strings.Fields(args))
					if server != nil && !w.Failed() {
						// A server whose file was replaced would go on writing to the old one.
						w.expectOutput(sqliteScript(sqliteCheck), server.query(sqliteWrite+sqliteCheck))
					}
				})
			}
		}
	}
}
