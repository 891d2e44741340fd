package verdict

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/resident"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/scenario"
)

func failedIDs(checks []result.Check) string {
	var ids []string
	for _, c := range checks {
		if !c.Passed {
			ids = append(ids, c.ID)
		}
	}
	return strings.Join(ids, " ")
}

const mib = jvm.MiB

// caseOf is a case in 1000 MiB whose trials completed with half of it free, unless an edit says otherwise.
func caseOf(edits ...func(*result.Trial)) *result.Case {
	c := &result.Case{Plan: result.Plan{Container: 1000 * mib}}
	for _, edit := range edits {
		t := result.Trial{Outcome: evidence.Completed, Headroom: new(0.5), PeakRSS: 500 * mib, Seconds: 10}
		edit(&t)
		c.Trials = append(c.Trials, t)
	}
	c.Summary = Summarize(c.Trials)
	return c
}

func ending(outcome evidence.Outcome, edit func(*result.Trial)) func(*result.Trial) {
	return func(t *result.Trial) { edit(t); t.Outcome = outcome }
}

type gateCase struct {
	name                string
	baseline, candidate *result.Case
	fails               string
	warns               bool
}

func checkAll(t *testing.T, limits scenario.Thresholds, about string, cases []gateCase) {
	t.Helper()
	for _, c := range cases {
		found, err := Gate{Limits: limits, Baseline: c.baseline, Candidate: c.candidate}.Check()
		warns := strings.Contains(strings.Join(found.Warnings, " "), about)
		if err != nil || failedIDs(found.Checks) != c.fails || warns != c.warns {
			t.Errorf("%s: %+v, %v", c.name, found, err)
		}
	}
}

func TestThresholds(t *testing.T) {
	at := func(f float64) func(*result.Trial) {
		return func(t *result.Trial) { t.PeakRSS, t.Seconds, t.GCSeconds = int64(f*1e6), f, new(f/4) }
	}
	checkAll(t, scenario.Thresholds{RSSGrowth: new(0.1), TimeGrowth: new(0.1), GCGrowth: new(0.1)}, "grow", []gateCase{
		{"at the limit", caseOf(at(10)), caseOf(at(11)), "", false},
		{"over it", caseOf(at(10)), caseOf(at(11.1)), "rss-growth time-growth gc-growth", false},
		{"one outlier", caseOf(at(10), at(10), at(10)), caseOf(at(10), at(99), at(10)), "", false},
		{"times within the noise", caseOf(at(0.01)), caseOf(at(0.05)), "rss-growth", false},
		{"no baseline to compare with", caseOf(ending(evidence.PmemKill, at(1))), caseOf(at(10)), "", false},
	})
}

func TestChanceGivesNoVerdict(t *testing.T) {
	const duration = 10
	taking := func(times ...float64) *result.Case {
		var edits []func(*result.Trial)
		for _, seconds := range times {
			edits = append(edits, func(t *result.Trial) { t.Load = &result.Load{Finished: seconds < duration, Seconds: seconds} })
		}
		return caseOf(edits...)
	}
	noisy := []float64{1.62, 1.66, 1.72, 1.75, 2.12}
	overlapping := []float64{1.53, 1.80, 1.90, 1.91, 2.08}
	for name, c := range map[string]struct {
		baseline, candidate *result.Case
		fails               string
		cannotTell          bool
	}{
		"equal sides on a busy machine":  {taking(noisy...), taking(overlapping...), "", true},
		"more trials tell them apart":    {taking(slices.Repeat(noisy, 12)...), taking(slices.Repeat(overlapping, 12)...), "time-growth", false},
		"slower, with one slow baseline": {taking(noisy...), taking(2.0, 2.1, 2.2, 2.3, 2.4), "time-growth", false},
		"one load misses a tight end":    {taking(8, 9, 9), taking(8, 9, duration), "", true},
		"one load hangs":                 {taking(2, 2, 2), taking(2, 2, duration), "load", false},
		"most loads miss a tight end":    {taking(9.5, 9.5, 9.5), taking(9.5, duration, duration), "load", false},
	} {
		found, err := Gate{Limits: scenario.Thresholds{TimeGrowth: new(0.1)}, Baseline: c.baseline, Candidate: c.candidate}.Check()
		if failedIDs(found.Checks) != c.fails || (err != nil) != c.cannotTell {
			t.Errorf("%s: %+v, %v", name, found, err)
		}
	}
}

func TestSlope(t *testing.T) {
	grows := func(verdict result.GrowthVerdict, rate, resolution float64) func(*result.Trial) {
		return func(t *result.Trial) {
			t.Trend = &result.Trend{BytesPerSecond: 1e9, Rising: true} // warm-up
			t.Growth = &result.Growth{Verdict: verdict, BytesPerSecond: rate, Resolution: resolution, NeedsSeconds: 42}
		}
	}
	steady, leak, short := grows(result.Steady, 0, 1), grows(result.Growing, 21, 1), grows(result.TooShort, 99, 1)
	limits := scenario.Thresholds{RSSSlope: new(20.0)}
	checkAll(t, limits, "shows only growth", []gateCase{
		{"warm-up", caseOf(steady), caseOf(steady), "", false},
		{"an old leak", caseOf(leak), caseOf(leak), "rss-slope", false},
		{"a slow rise", caseOf(steady), caseOf(grows(result.Growing, 19, 1)), "", false},
		{"one trial cannot tell", caseOf(steady), caseOf(steady, short, steady), "", false},
		{"one trial settles late", caseOf(steady), caseOf(steady, leak, steady), "", false},
		{"a leak in most trials", caseOf(steady), caseOf(leak, short, leak), "rss-slope", false},
		{"a limit finer than the run", caseOf(steady), caseOf(grows(result.Steady, 0, 50)), "", true},
	})
	for want, candidate := range map[string]*result.Case{
		"too short to tell a leak from warm-up: make it last 42 s": caseOf(steady, short),
		"in only 1 of 2 trials": caseOf(leak, steady),
		"in only 1 of 3 trials": caseOf(short, leak, steady),
		"in only 2 of 5 trials": caseOf(leak, leak, steady, short, short),
	} {
		_, err := Gate{Limits: limits, Baseline: caseOf(steady), Candidate: candidate}.Check()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// flags is a JVM with 100 MiB of its heap touched and 10 MiB of direct buffers. A cap of 0 is not set.
func flags(heap, directCap, rest int64) func(*result.Trial) {
	return func(t *result.Trial) {
		t.JVM = &result.JVM{Flags: map[string]string{"MaxHeapSize": fmt.Sprint(heap * mib)}, DirectCapSet: directCap > 0, MaxDirect: new(directCap * mib)}
		t.Resident = &resident.Table{Heap: 100 * mib, Native: (rest + 10) * mib}
		t.ResidentDetail = &result.ResidentDetail{CHeap: &result.CHeap{Direct: 10 * mib}}
	}
}

func TestBudget(t *testing.T) {
	unseen := func(t *result.Trial) { flags(6000, 0, 50)(t); t.JVM.HeapFromMemory, t.JVM.MemorySeen = true, 24000*mib }
	noProbe := func(options ...string) func(*result.Trial) {
		return func(t *result.Trial) { t.JVM = &result.JVM{Arguments: options} }
	}
	fits, over := caseOf(flags(700, 100, 100)), caseOf(flags(900, 100, 100))
	checkAll(t, scenario.Thresholds{}, "--strict-budget", []gateCase{
		{"exactly the limit", fits, caseOf(flags(800, 100, 100)), "", false},
		{"a larger heap", fits, caseOf(flags(801, 100, 100)), "budget", false},
		{"a larger direct cap", fits, caseOf(flags(700, 201, 100)), "budget", false},
		{"more beside them", fits, caseOf(flags(700, 100, 100), flags(700, 100, 250)), "budget", false},
		{"no cap counts what was used", fits, caseOf(flags(890, 0, 100)), "", false},
		{"the heap alone, on both sides", caseOf(flags(1000, 0, 1)), caseOf(flags(1000, 0, 1)), "budget", false},
		{"a shared excess", over, over, "", true},
		{"the same flags, either side of the limit", caseOf(flags(800, 100, 98)), caseOf(flags(800, 100, 103)), "", true},
		{"a cap below the default one", caseOf(flags(800, 0, 100)), caseOf(flags(800, 200, 100)), "", true},
		{"a cap above the default one", caseOf(flags(400, 0, 100)), caseOf(flags(400, 600, 100)), "budget", false},
		{"a fix of a kill", caseOf(ending(evidence.CgroupOOM, flags(700, 0, 100))), over, "", true},
		{"a fix of the heap that overshoots", caseOf(ending(evidence.HeapOOM, flags(100, 100, 100))), over, "budget", false},
		{"a heap from the machine's memory", caseOf(unseen), caseOf(unseen), "", false},
		{"an excess that is not known to be shared", caseOf(unseen), over, "budget", false},
		{"without the probe", caseOf(noProbe("-Xmx500m")), caseOf(noProbe("-Xmx900m", "-XX:MaxDirectMemorySize=1g")), "budget", false},
	})
	checkAll(t, scenario.Thresholds{StrictBudget: true}, "--strict-budget", []gateCase{{"strict", over, over, "budget", false}})
}

func TestTheRestFollowsWhatTheKernelCharges(t *testing.T) {
	for shared, want := range map[int64]int64{0: 50, 200: 250} {
		b := Budget(caseOf(func(t *result.Trial) {
			flags(500, 64, 50)(t)
			t.Resident.MappedFiles = 300 * mib
			t.Measure, t.PeakRSS, t.PeakCharged = result.ByCharged, t.Resident.Sum(), (160+shared)*mib
		}))
		if *b.Rest != want*mib {
			t.Errorf("with %d MiB in /dev/shm the rest is %d MiB, want %d", shared, *b.Rest/mib, want)
		}
	}
}

func TestAServiceMustHaveServed(t *testing.T) {
	load := func(finished bool, gc float64) func(*result.Trial) {
		return func(t *result.Trial) {
			t.GCSeconds, t.Load = new(gc), &result.Load{Finished: finished, Seconds: 4, GCSeconds: new(gc)}
		}
	}
	batch := func(seconds, gc float64) func(*result.Trial) {
		return func(t *result.Trial) { t.Seconds, t.GCSeconds = seconds, new(gc) }
	}
	served, cut := load(true, 0.1), load(false, 0.1)
	checkAll(t, scenario.Thresholds{}, "heap is too small", []gateCase{
		{"one load cut short", caseOf(served, served), caseOf(served, cut), "load", false},
		{"a load that always outlasts the duration", caseOf(cut), caseOf(cut), "", false},
		{"a load that sometimes does", caseOf(served, cut, served), caseOf(cut, cut, served), "", false},
		{"and now always does", caseOf(served, cut, served), caseOf(cut, cut, cut), "load", false},
		{"GC for most of the load", caseOf(served), caseOf(load(true, 3)), "gc-time", false},
		{"on both sides", caseOf(load(true, 2.5)), caseOf(load(true, 3)), "", true},
		{"either side of one half", caseOf(load(true, 1.9)), caseOf(load(true, 2.1)), "", true},
		{"a batch job", caseOf(batch(10, 1)), caseOf(batch(30, 21)), "gc-time", false},
		{"one pause in a short run", caseOf(batch(0.2, 0)), caseOf(batch(0.3, 0.2)), "", false},
	})
}

func TestExpectationsOfTheProbesFigures(t *testing.T) {
	plan := result.Plan{Probe: true, Container: 100}
	trial := func(heap, maxHeap, direct int64) result.Trial {
		return result.Trial{Outcome: evidence.PmemKill, PeakHeap: &heap, PeakDirect: &direct, JVM: &result.JVM{MaxHeap: maxHeap}}
	}
	e := scenario.Expectation{Outcome: evidence.PmemKill, HeapUnderMax: true, MinDirect: 10, MaxDirect: 20}
	for want, tr := range map[string]result.Trial{
		"":                trial(50, 80, 10),
		"of 80 B":         trial(80, 80, 15),
		"of 100 B":        trial(50, 100, 15),
		"under 10":        trial(50, 80, 9),
		"over 20":         trial(50, 80, 21),
		"gave no figures": {Outcome: evidence.PmemKill},
	} {
		if got := strings.Join(checkTrial(e, plan, tr), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOtherTrialsNeverLoosenACount(t *testing.T) {
	for of := 1; of <= 24; of++ {
		for k := 1; k <= of; k++ {
			e := scenario.Expectation{AtLeast: map[evidence.Outcome]int{evidence.HeapOOM: k}, Of: of}
			for trials := 1; trials <= 30; trials++ {
				if n := least(e, evidence.HeapOOM, trials); n*of < k*trials || (n-1)*of >= k*trials {
					t.Fatalf("%d of %d became %d of %d", k, of, n, trials)
				}
			}
		}
	}
}
