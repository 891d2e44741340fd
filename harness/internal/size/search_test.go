package size

import (
	"slices"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

func solve(t *testing.T, s *search) answer {
	t.Helper()
	a, err := s.solve()
	if err != nil {
		t.Fatal(err)
	}
	if s.trials < 0 {
		t.Fatalf("it ran %d trials too many", -s.trials)
	}
	return a
}

func stepsApart(a, b int64) int {
	steps := Steps(max(a, b))
	return len(steps) - 1 - slices.Index(steps, min(a, b))
}

func TestWithoutNoiseItIsWithinATenthOfTheGrid(t *testing.T) {
	for _, w := range workloads {
		s := searchOn(newMachine(0, 0, 0, 0), w)
		a := solve(t, s)
		best := smallestInGrid(w, s.roomy[0].Point)
		if a.refusal != "" || !a.point.Advisable() || a.point.Container < best || a.point.Container > best+best/10 {
			t.Errorf("%s: got %+v, and the grid finds %d MiB", w.name, a, best/mib)
		}
	}
}

// Times vary by 30% here, GC's share by 10%, and the memory beside the heap by 3%.
func TestNoiseSeldomMovesTheChoice(t *testing.T) {
	const runs, fresh = 100, 20
	for _, w := range workloads {
		quiet := searchOn(newMachine(0, 0, 0, 0), w)
		usual := solve(t, quiet).point.Container
		var refused, far, unsafe int
		for seed := range uint64(runs) {
			m := newMachine(seed, 0.03, 0.10, 0.30)
			a := solve(t, searchOn(m, w))
			if a.refusal != "" {
				refused++
				continue
			}
			if stepsApart(a.point.Container, usual) > 1 {
				far++
			}
			var later []Reading
			for range fresh {
				later = append(later, m.run(w, a.point))
			}
			if defaultRules.Fault(later, nil) != "" {
				unsafe++
			}
		}
		t.Logf("%s: of %d runs, %d refused, %d were over a step from %d MiB, and %d failed a fresh trial", w.name, runs, refused, far, usual/mib, unsafe)
		if refused > 2 || far > 5 || unsafe > 5 {
			t.Errorf("%s: too many", w.name)
		}
	}
}

func TestAMachineThatChangesItsSpeedChangesNothing(t *testing.T) {
	for _, w := range workloads {
		want := solve(t, searchOn(newMachine(0, 0, 0, 0), w)).point
		for from := 1; from < 18; from++ {
			for _, factor := range []float64{0.4, 3} {
				m := newMachine(0, 0, 0, 0)
				m.busy = func(trial int) float64 {
					if trial > from {
						return factor
					}
					return 1
				}
				got := solve(t, searchOn(m, w))
				if got.refusal != "" || got.point.Container != want.Container {
					t.Errorf("%s, with times x%g after trial %d: got %+v, want %+v", w.name, factor, from, got, want)
				}
			}
		}
	}
}

func TestTheClockCountsWhenItIsClearOfTheNoise(t *testing.T) {
	w := workload{today: inMiB(1024, 512, 0), live: 100, leastHeap: 110, rest: 80, spill: 0.3}
	s := searchOn(newMachine(1, 0, 0, 0.003), w)
	a := solve(t, s)
	quiet := newMachine(0, 0, 0, 0)
	slowdown := quiet.run(w, a.point).Seconds/quiet.run(w, s.roomy[0].Point).Seconds - 1
	if a.refusal != "" || slowdown > DefaultSlowdown || slowdown < DefaultSlowdown/3 {
		t.Errorf("got %+v, which is %.1f%% slower", a, 100*slowdown)
	}
}

func TestItKeepsClearOfAHeapThatFailsNowAndThen(t *testing.T) {
	w := workload{today: inMiB(1024, 800, 0), live: 200, leastHeap: 230, flaky: 295, gcCost: 0.005, rest: 70}
	for seed := range uint64(20) {
		a := solve(t, searchOn(newMachine(seed, 0.03, 0.1, 0.3), w))
		if a.refusal != "" || a.point.Heap < 295*mib || a.point.Heap > 340*mib {
			t.Errorf("seed %d: got %+v", seed, a)
		}
	}
}

// One large table that stays live costs GC next to nothing, so the heap is fast right down to where it runs out.
func TestItLeavesATenthOfTheHeapFree(t *testing.T) {
	for live := 140.0; live < 200; live += 4 {
		w := workload{today: inMiB(1536, 1024, 0), live: live, leastHeap: live + 4, gcCost: 0.001, rest: 130, directLive: 2}
		a := solve(t, searchOn(newMachine(0, 0, 0, 0), w))
		if a.refusal != "" || 10*toBytes(live) > 9*a.point.Heap {
			t.Errorf("with %g MiB live: got %+v", live, a)
		}
	}
}

func TestItKeepsRoomBesideAFixedYoungGeneration(t *testing.T) {
	w := workload{today: inMiB(512, 256, 0), live: 22, leastHeap: 24, young: 128, gcCost: 0.001, rest: 86}
	a := solve(t, searchOn(newMachine(0, 0, 0, 0), w))
	if a.refusal != "" || a.point.Heap < 150*mib || a.point.Heap > 176*mib {
		t.Errorf("got %+v", a)
	}
	if youngDoubts(newMachine(0, 0, 0, 0).run(w, a.point)) == nil {
		t.Error("it does not say that -Xmn decides the size")
	}
}

func TestAHeapThatIsCountedThreeTimesFitsThreeTimes(t *testing.T) {
	for _, touched := range []float64{0, 120} {
		w := workload{today: inMiB(2048, 512, 0), live: 100, leastHeap: 110, touched: touched, copies: 2, gcCost: 0.02, rest: 50}
		a := solve(t, searchOn(newMachine(0, 0, 0, 0), w))
		if a.refusal != "" || 3*a.point.Heap+50*mib > a.point.Container || a.point.Container > 576*mib {
			t.Errorf("with %g MiB touched: got %+v", touched, a)
		}
	}
}

func TestATrialThatWasTooShortDoesNotOutvoteALeak(t *testing.T) {
	leak, short, steady := Reading{Leak: evidence.HeapLeak}, Reading{TooShort: true}, Reading{}
	for name, c := range map[string]struct {
		trials []Reading
		want   evidence.Cause
	}{
		"two of five, and the rest too short": {[]Reading{short, leak, leak, short, short}, evidence.HeapLeak},
		"one alone may be chance":             {[]Reading{short, leak, short, short, short}, ""},
		"as many were steady":                 {[]Reading{steady, leak, leak, steady, short}, ""},
	} {
		got := new(search).leak(c.trials)
		if got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// The cap takes most of the allowed slowdown here, and four trials. The rest must reach the smallest heap that is safe.
func TestACostlyCapLeavesTrialsForTheHeap(t *testing.T) {
	w := workload{today: inMiB(512, 409, 0), live: 184, leastHeap: 245, flaky: 260, touched: 275, gcCost: 0.003, rest: 72, directLive: 36, garbage: 1000}
	s := searchOn(newMachine(0, 0, 0, 0), w)
	a := solve(t, s)
	smaller, _ := s.candidates()
	if a.refusal != "" || len(smaller) > 0 {
		t.Errorf("got %+v, and %+v was not tried", a, smaller)
	}
}

// A short job's share of GC can be several times too high by chance, in any one trial.
func TestOneSlowTrialMovesTheChoiceByAStepAtMost(t *testing.T) {
	w := workload{today: inMiB(512, 409, 0), live: 184, leastHeap: 245, flaky: 1, touched: 270, gcCost: 0.003, rest: 72, directLive: 36, garbage: 1200}
	want := solve(t, searchOn(newMachine(0, 0, 0, 0), w)).point
	for slow := range 15 {
		for _, factor := range []float64{1.7, 3} {
			m := newMachine(0, 0, 0, 0)
			s := searchOn(m, w)
			s.bench = func(_ result.Role, p Point) (Reading, error) {
				r := m.run(w, p)
				if r.Order == slow {
					r.GCFraction *= factor
				}
				return r, nil
			}
			got := solve(t, s)
			if got.refusal != "" || stepsApart(got.point.Container, want.Container) > 1 {
				t.Errorf("with trial %d x%g: got %+v, want %+v", slow, factor, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	service := workloads[0]
	with := func(change func(*workload)) workload {
		w := service
		change(&w)
		return w
	}
	for name, test := range map[string]struct {
		w    workload
		want result.Refusal
	}{
		"native leak":              {with(func(w *workload) { w.leak = evidence.NativeLeak }), result.Leaks},
		"heap leak":                {with(func(w *workload) { w.leak = evidence.HeapLeak }), result.Leaks},
		"leak that fills any heap": {with(func(w *workload) { w.leak, w.leastHeap = evidence.HeapLeak, 1e9 }), result.Leaks},
		"buffers never released":   {with(func(w *workload) { w.leak, w.directLive = evidence.DirectBuffers, 128 }), result.Leaks},
		"buffers that are garbage": {with(func(w *workload) { w.leak, w.garbage = evidence.DirectBuffers, 400 }), ""},
		"too large to test":        {with(func(w *workload) { w.leastHeap = 1e9 }), result.FailsInRoom},
	} {
		if got := solve(t, searchOn(newMachine(0, 0, 0, 0), test.w)); got.refusal != test.want {
			t.Errorf("%s: got %+v, want %q", name, got, test.want)
		}
	}
}

func TestGrowthCanBeAllowed(t *testing.T) {
	w := workloads[0]
	w.leak = evidence.HeapLeak
	s := searchOn(newMachine(0, 0, 0, 0), w)
	s.allowGrowth = true
	if got := solve(t, s); got.refusal != "" {
		t.Errorf("got %+v", got)
	}
}

// Whatever the trials say, the search ends within its trials, and recommends only what passed all its fresh ones.
func TestOnlyAConfirmedPointIsRecommended(t *testing.T) {
	failures := []evidence.Outcome{evidence.HeapOOM, evidence.DirectOOM, evidence.CgroupOOM, evidence.Crashed, evidence.Timeout}
	recommended := 0
	for seed := range uint64(100) {
		m, w := newMachine(seed, 0.15, 0.5, 0.05), workloads[seed%uint64(len(workloads))]
		s := searchOn(m, w)
		fresh := map[Point][]Reading{}
		s.bench = func(role result.Role, p Point) (Reading, error) {
			r := m.run(w, p)
			if m.random.IntN(12) == 0 {
				r.Outcome = failures[m.random.IntN(len(failures))]
			}
			if role == result.Confirmation {
				fresh[p] = append(fresh[p], r)
			}
			return r, nil
		}
		a := solve(t, s)
		if a.refusal != "" {
			continue
		}
		recommended++
		if len(fresh[a.point]) < DefaultConfirm || defaultRules.Fault(fresh[a.point], s.roomy) != "" || !a.point.Advisable() {
			t.Errorf("seed %d: recommended %+v after %+v", seed, a.point, fresh[a.point])
		}
	}
	if recommended == 0 {
		t.Error("nothing was ever recommended")
	}
}

func TestNoStepIsOverATenth(t *testing.T) {
	steps := Steps(64 << 30)
	for i := 1; i < len(steps); i++ {
		if steps[i] <= steps[i-1] || 10*steps[i] > 11*steps[i-1] {
			t.Errorf("%d follows %d", steps[i], steps[i-1])
		}
	}
}
