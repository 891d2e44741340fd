package size

import (
	"cmp"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

const defaultNewRatio = 2

// Generations is the part of a heap that old objects cannot use. The zero value is none.
type Generations struct {
	Young    int64 // as a flag fixes it, whatever the heap
	NewRatio int64 // the old generation is at most this many times the young
}

func generationsOf(j *result.JVM) Generations {
	if j == nil {
		return Generations{}
	}
	flag := func(name string) int64 { return jvm.Number(j.Arguments, name) }
	isFixed := j.Collector == "Serial" || j.Collector == "Parallel"
	switch {
	case isFixed && flag("MaxNewSize") > 0:
		return Generations{Young: flag("MaxNewSize")}
	case isFixed:
		return Generations{Young: flag("NewSize"), NewRatio: cmp.Or(flag("NewRatio"), defaultNewRatio)}
	case j.Collector == "G1":
		return Generations{Young: flag("NewSize")}
	}
	return Generations{}
}

// LeastHeap leaves a tenth of the heap free of live data, and keeps that data within the old generation.
// A smaller heap can pass many trials and then run out, whenever it has no room for one large object.
func (g Generations) LeastHeap(live int64) int64 {
	least := g.Young + live + live/9
	if g.NewRatio > 0 {
		least = max(least, live+live/g.NewRatio)
	}
	return least
}
