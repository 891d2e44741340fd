package size

import (
	"math/rand/v2"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

const mib = jvm.MiB

// workload is a pretended program. Sizes are MiB.
type workload struct {
	name       string
	today      Point
	live       float64
	leastHeap  float64 // a smaller one is a heap-oom
	touched    float64 // the most heap that it ever touches, or 0 for all
	gcCost     float64 // GC time against other time, with as much free heap as is live
	rest       float64
	directLive float64
	garbage    float64 // direct buffers that only a collection frees
	// spill is time that is no pause, with as much free heap as is live.
	spill float64
	leak  evidence.Cause
	// flaky is the heap under which one trial in four runs out, since its old generation is too small.
	flaky  float64
	young  float64 // as -Xmn gives it
	copies int64   // of the heap, in the peak
}

var workloads = []workload{
	{name: "service", today: inMiB(384, 352, 0), live: 80, leastHeap: 90, gcCost: 0.12, rest: 110, directLive: 30},
	{name: "codec", today: inMiB(512, 409, 0), live: 165, leastHeap: 250, touched: 220, gcCost: 0.01, rest: 70, directLive: 36, garbage: 500},
	{name: "broker", today: inMiB(1536, 1024, 0), live: 150, leastHeap: 160, gcCost: 0.03, rest: 170, directLive: 2},
	{name: "starved", today: inMiB(256, 64, 16), live: 900, leastHeap: 1000, gcCost: 0.08, rest: 150, directLive: 5},
	{name: "oversized", today: inMiB(8192, 6144, 0), live: 20, leastHeap: 24, gcCost: 0.1, rest: 60},
}

func inMiB(container, heap, direct int64) Point {
	return Point{container * mib, heap * mib, direct * mib}
}

// machine adds noise to a workload. Each figure is a standard deviation, as a fraction.
type machine struct {
	random           *rand.Rand
	memory, gc, time float64
	busy             func(trial int) float64 // stretches all times
	trials           int
}

func newMachine(seed uint64, memory, gc, time float64) *machine {
	return &machine{random: rand.New(rand.NewPCG(seed, 1)), memory: memory, gc: gc, time: time, busy: func(int) float64 { return 1 }}
}

func (m *machine) vary(value, deviation float64) float64 {
	return value * max(1+deviation*m.random.NormFloat64(), 0.3)
}

func (m *machine) run(w workload, p Point) Reading {
	m.trials++
	heap, limit := float64(p.Heap/mib), float64(p.Direct/mib)
	if limit == 0 {
		limit = heap
	}
	direct, resident := min(w.directLive+w.garbage, limit), heap
	if w.touched > 0 {
		resident = min(heap, w.touched)
	}
	resident *= float64(1 + w.copies)
	rest := m.vary(w.rest+heap/50, m.memory)
	pressure := w.live / max(heap-w.live, 1)
	gc := m.vary(w.gcCost*pressure+0.004*w.garbage/limit, m.gc)
	work := 1 + w.spill*pressure
	r := Reading{
		Point: p, Order: m.trials, Outcome: evidence.Completed, Leak: w.leak,
		Peak: toBytes(resident + direct + rest), HeapResident: toBytes(resident), Rest: toBytes(rest), PeakDirect: toBytes(direct), LiveHeap: toBytes(w.live),
		Seconds: m.vary(10*(work+gc), m.time) * m.busy(m.trials), GCFraction: gc / (work + gc),
	}
	r.HeapCopies, r.Generations.Young = w.copies, toBytes(w.young)
	if w.flaky > 0 {
		r.Generations.NewRatio = defaultNewRatio
	}
	r.Thrashes = r.GCFraction > 0.5
	switch {
	case heap < w.leastHeap, heap < w.flaky && m.random.IntN(4) == 0:
		r.Outcome = evidence.HeapOOM
	case limit < w.directLive:
		r.Outcome = evidence.DirectOOM
	case r.Peak > p.Container:
		r.Outcome, r.Peak = evidence.CgroupOOM, p.Container
	}
	return r
}

func toBytes(megabytes float64) int64 { return int64(megabytes * float64(mib)) }

var defaultRules = Rules{MinHeadroom: 0.10, MaxSlowdown: DefaultSlowdown}

// searchOn has the trials that a run leaves to its search by default.
func searchOn(m *machine, w workload) *search {
	trials := findingTrials + 2*DefaultConfirm - 1 - formulaTrials
	return &search{
		problem: problem{Rules: defaultRules, today: Reading{Point: w.today}, steps: Steps(24 << 30), trials: trials, confirm: DefaultConfirm},
		bench:   func(_ result.Role, p Point) (Reading, error) { return m.run(w, p), nil },
	}
}

// smallestInGrid tries every heap and direct cap in every container, with no noise.
func smallestInGrid(w workload, roomy Point) int64 {
	quiet := newMachine(0, 0, 0, 0)
	base := []Reading{quiet.run(w, roomy), quiet.run(w, roomy)}
	for _, container := range Steps(24 << 30) {
		for heap := 4 * mib; heap < container; heap += unitOf(container) {
			for direct := leastDirect; direct <= 128*mib; direct += 4 * mib {
				p := Point{container, heap, direct}
				t := quiet.run(w, p)
				if t.completed() && p.Advisable() && defaultRules.Fault([]Reading{t, t}, base) == "" {
					return container
				}
			}
		}
	}
	return 0
}
