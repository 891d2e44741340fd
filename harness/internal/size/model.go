package size

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"oomlab/harness/internal/advice"
	"oomlab/harness/internal/jvm"
)

// The next trials can peak higher than any so far. A point is planned with this much to spare:
// some deviations of what was seen, within two fractions of its container.
const (
	spareDeviations = 1.5
	leastSpare      = 0.02
	mostSpare       = 0.06
)

// nearHeap is the ratio within which two heaps have about the same memory beside them.
const nearHeap = 1.5

// Steps lists the container sizes that can be recommended, up to a limit.
// They are round numbers, each 5% to 10% above the one before.
func Steps(limit int64) []int64 {
	var steps []int64
	for unit := 4 * jvm.MiB; 16*unit <= limit; unit *= 2 {
		for _, n := range []int64{16, 17, 18, 19, 20, 22, 24, 26, 28, 30} {
			if n*unit <= limit {
				steps = append(steps, n*unit)
			}
		}
	}
	return steps
}

// unitOf is the round amount in which sizes near this one are given.
func unitOf(bytes int64) int64 { return max(4*jvm.MiB, int64(1)<<bits.Len64(uint64(bytes))/128) }

func roundUp(bytes int64) int64 {
	unit := unitOf(bytes)
	return (bytes + unit - 1) / unit * unit
}

// model predicts the memory of a point from the trials so far.
type model struct {
	Rules
	seen []Reading
}

// learn keeps a trial that shows how much memory its point takes.
func (m *model) learn(t Reading) {
	if t.Outcome.Killed() { // it needed the whole container, and more
		t.Peak, t.HeapResident = max(t.Peak, t.Container), t.counted(t.Heap)
		t.Rest = max(t.Rest, t.Container-t.HeapResident-t.Direct)
	}
	if t.completed() || t.Outcome.Killed() {
		m.seen = append(m.seen, t)
	}
}

// liveHeap goes by the smaller heaps that completed, because some programs keep more when they have more room.
func (m *model) liveHeap() (bytes int64) {
	trials := only(m.seen, func(t Reading) bool { return t.completed() && t.LiveHeap > 0 })
	if len(trials) == 0 {
		return 0
	}
	smallest := slices.MinFunc(trials, func(a, b Reading) int { return cmp.Compare(a.Heap, b.Heap) })
	for _, t := range trials {
		if float64(t.Heap) <= nearHeap*float64(smallest.Heap) {
			bytes = max(bytes, t.LiveHeap)
		}
	}
	return bytes
}

// leastHeap goes by the collector of the smallest container, since a JVM may choose another in a large one.
func (m *model) leastHeap() int64 {
	smallest := slices.MinFunc(only(m.seen, Reading.completed), func(a, b Reading) int { return cmp.Compare(a.Container, b.Container) })
	return smallest.Generations.LeastHeap(m.liveHeap())
}

// largestHeap is the most heap that a container is expected to hold beside a direct cap, or 0.
func (m *model) largestHeap(container, direct int64) int64 {
	unit := unitOf(container)
	leastRest := slices.MinFunc(m.seen, func(a, b Reading) int { return cmp.Compare(a.Rest, b.Rest) }).Rest
	most := min(advice.HeapFor(container, direct), container-direct-leastRest)
	for heap := most / unit * unit; heap > 0; heap -= unit {
		if m.fits(Point{container, heap, direct}) {
			return heap
		}
	}
	return 0
}

func (m *model) fits(p Point) bool {
	overs := m.overshoots(p, m.nearest(p))
	spare := spareDeviations * deviation(overs)
	spare = min(max(spare, leastSpare*float64(p.Container)), mostSpare*float64(p.Container))
	return p.Advisable() && slices.Max(overs)+spare <= 0
}

// isNarrow reports whether a point's own trials came so close to a limit that a later one may well cross it.
func (m *model) isNarrow(p Point, trials []Reading) bool {
	overs := m.overshoots(p, trials)
	return slices.Max(overs)+deviation(overs) > 0
}

// overshoots says by how much each trial would have broken the headroom or the budget, had it run at p.
func (m *model) overshoots(p Point, trials []Reading) []float64 {
	return figures(trials, func(t Reading) float64 {
		heap := float64(min(t.HeapResident, t.counted(p.Heap)))
		if p.Heap >= t.Heap {
			heap = float64(t.HeapResident) * float64(p.Heap) / float64(t.Heap)
		}
		direct := min(t.PeakDirect, p.Direct)
		if p.Direct > t.Direct && t.PeakDirect > t.Direct/4*3 { // its cap held it back
			direct += p.Direct - t.Direct
		}
		peak := float64(t.Peak-t.HeapResident-t.PeakDirect+direct) + heap
		overHeadroom := peak - (1-m.MinHeadroom)*float64(p.Container)
		return max(overHeadroom, float64(t.counted(p.Heap)+p.Direct+t.Rest-p.Container))
	})
}

// nearest are the trials that are most like p. The collector's tables grow with the heap,
// and malloc keeps some of what direct buffers once took.
func (m *model) nearest(p Point) []Reading {
	trials := only(m.seen, func(t Reading) bool { return t.PeakDirect <= p.Direct })
	if len(trials) == 0 {
		trials = m.seen
	}
	distance := func(t Reading) float64 { return math.Abs(math.Log(float64(t.Heap) / float64(p.Heap))) }
	reach := max(slices.Min(figures(trials, distance)), math.Log(nearHeap))
	return only(trials, func(t Reading) bool { return distance(t) <= reach })
}
