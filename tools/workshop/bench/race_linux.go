package main

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

var (
	quick      bool // cuts every race to one round
	interrupts = make(chan os.Signal, 1)
)

// A trial does something once and returns how long the measured part took.
type trial func() time.Duration

// race returns each trial's median. The order is shuffled in every round, so
// that noise and one trial's aftermath fall on all alike.
func race(rounds int, trials ...trial) []time.Duration {
	if quick {
		rounds = 1
	}
	random := rand.New(rand.NewPCG(1, 1))
	times := make([][]time.Duration, len(trials))
	for range rounds {
		if len(interrupts) > 0 {
			panic("interrupted") // so that the lab is cleaned up
		}
		for _, i := range random.Perm(len(trials)) {
			times[i] = append(times[i], trials[i]())
		}
	}
	medians := make([]time.Duration, len(trials))
	for i, all := range times {
		slices.Sort(all)
		medians[i] = all[len(all)/2]
	}
	return medians
}

// raceByName is race for more trials than a reader can count.
func raceByName(rounds int, trials map[string]trial) map[string]time.Duration {
	names := slices.Sorted(maps.Keys(trials))
	var ordered []trial
	for _, name := range names {
		ordered = append(ordered, trials[name])
	}
	medians := map[string]time.Duration{}
	for i, median := range race(rounds, ordered...) {
		medians[names[i]] = median
	}
	return medians
}

func ratio(measure string, got, base time.Duration, target float64) result {
	return result{
		measure: measure,
		value:   float64(got) / float64(base),
		unit:    "x",
		target:  target,
		detail:  short(got) + " against " + short(base),
	}
}

// short keeps three significant digits.
func short(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
