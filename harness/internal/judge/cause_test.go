package judge

import (
	"math"
	"slices"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

func TestCause(t *testing.T) {
	heapError := func(ev *evidence.Trial) { printed(ev.Seconds, heapLine)(ev) }
	starting := func(ev *evidence.Trial) { ev.Service = &evidence.Service{} }
	timedOut := func(ev *evidence.Trial) { stopped(ev.Seconds, evidence.StopTimeout)(ev) }
	noSnapshots := func(ev *evidence.Trial) { ev.JVM.Memory = nil }
	step := func(at, size float64) level { return ramp(at, at+0.01, size) }
	busy := func(m model) model { m.eden, m.youngEvery = 30, 0.2; return m }
	for name, c := range map[string]struct {
		model model
		end   []fact
		want  evidence.Cause
	}{
		"a healthy job":                {busy(model{live: ramp(0, 1, 80)}), nil, evidence.NoCause},
		"a healthy service":            {busy(model{live: settling(1, 60), retained: settling(1, 20), wholeEvery: 2}), []fact{served}, evidence.NoCause},
		"a job that gathers a little":  {model{direct: ramp(0, 10, 20)}, nil, evidence.NoCause},
		"a service that leaks as much": {model{direct: ramp(0, 10, 20)}, []fact{served}, evidence.DirectBuffers},
		"a native leak that lasts":     {model{leaked: ramp(0, 10, 100), direct: flat(200)}, nil, evidence.NativeLeak},
		"a heap leak that lasts":       {busy(model{live: ramp(0, 10, 100), collectedAtExit: true}), []fact{served}, evidence.HeapLeak},
		"a class leak that lasts":      {model{metaspace: ramp(0, 10, 60), leaked: ramp(0, 10, 50)}, []fact{served}, evidence.Metaspace},

		"buffers beside a quiet heap":      {model{maxHeap: 409, live: ramp(0, 1, 180), direct: ramp(2, 10, 270)}, []fact{overLimit}, evidence.DirectBuffers},
		"the same under a cap":             {model{maxHeap: 409, live: ramp(0, 1, 180), direct: ramp(2, 10, 300)}, []fact{killedByKernel(512)}, evidence.DirectBuffers},
		"buffers that only Netty counts":   {model{netty: ramp(0, 10, 150)}, []fact{overLimit}, evidence.DirectBuffers},
		"buffers on Java 8":                {model{direct: ramp(0, 10, 150), noMalloc: true}, []fact{overLimit}, evidence.DirectBuffers},
		"streams never closed":             {model{leaked: ramp(0, 10, 200)}, []fact{overLimit}, evidence.NativeLeak},
		"the same beside a touched heap":   {model{preTouched: true, leaked: ramp(0, 10, 215)}, []fact{overLimit}, evidence.NativeLeak},
		"arenas that keep freed memory":    {model{leaked: ramp(0, 10, 10), retained: ramp(0, 10, 190)}, []fact{overLimit}, evidence.MallocRetention},
		"either, on Java 8":                {model{retained: ramp(0, 10, 200), noMalloc: true}, []fact{overLimit}, evidence.UnknownCause},
		"memory that malloc never saw":     {model{foreign: ramp(0, 10, 200)}, []fact{overLimit}, evidence.UnknownCause},
		"a native cache is no leak":        {model{maxHeap: 200, leaked: ramp(0, 1, 120), eden: 170, youngEvery: 9}, []fact{overLimit}, evidence.HeapTooLarge},
		"mapped files":                     {model{mapped: ramp(0, 10, 110)}, []fact{overLimit}, evidence.MappedFiles},
		"mapped files never fill a cap":    {model{mapped: ramp(0, 10, 200)}, []fact{killedByKernel(256)}, evidence.UnknownCause},
		"files in memory, seen in no row":  {model{}, []fact{killedByKernel(256)}, evidence.UnknownCause},
		"stacks":                           {model{stacks: ramp(0, 10, 140)}, []fact{overLimit}, evidence.ThreadStacks},
		"a larger process":                 {model{others: ramp(5, 10, 200)}, []fact{overLimit}, evidence.OtherProcess},
		"a smaller process":                {model{live: ramp(0, 1, 100), others: ramp(5, 10, 90)}, []fact{overLimit}, evidence.OtherProcess},
		"a class leak, with its malloc":    {busy(model{metaspace: ramp(0, 10, 55), leaked: ramp(0, 10, 45)}), []fact{overLimit}, evidence.Metaspace},
		"the classes of a start":           {model{metaspace: ramp(0, 10, 55), leaked: ramp(0, 10, 15)}, []fact{starting, overLimit}, evidence.LimitTooSmall},
		"a heap full of garbage":           {model{live: ramp(0, 1, 60), direct: ramp(0, 1, 48), eden: 60, promoted: 3, youngEvery: 0.5}, []fact{overLimit}, evidence.HeapTooLarge},
		"a heap touched at the start":      {model{preTouched: true, live: ramp(0, 1, 30)}, []fact{overLimit}, evidence.HeapTooLarge},
		"a heap that is never collected":   {model{maxHeap: 4096, eden: 400, youngEvery: 20}, []fact{overLimit}, evidence.HeapTooLarge},
		"a heap leak that meets the limit": {model{live: ramp(0, 10, 150), youngEvery: 1}, []fact{overLimit}, evidence.HeapLeak},
		"all in proportion":                {model{maxHeap: 96, live: ramp(0, 0.5, 80), eden: 8, youngEvery: 0.2, metaspace: ramp(0, 10, 25)}, []fact{overLimit}, evidence.LimitTooSmall},

		"a heap that fills slowly":        {busy(model{live: ramp(0, 10, 220), wholeEvery: 1}), []fact{heapError}, evidence.HeapLeak},
		"a leak on top of much data":      {busy(model{live: plus(step(0.1, 150), ramp(0, 10, 70)), wholeEvery: 1}), []fact{heapError}, evidence.HeapLeak},
		"a few large arrays":              {busy(model{live: plus(step(2, 51), step(4, 51), step(6, 51), step(8, 51))}), []fact{heapError}, evidence.HeapTooSmall},
		"a leak in twenty pieces":         {model{live: func(at float64) float64 { return 11 * math.Floor(2*at) }, youngEvery: 0.1}, []fact{heapError}, evidence.HeapLeak},
		"data that never fitted":          {busy(model{live: ramp(9.3, 9.9, 220)}), []fact{heapError}, evidence.HeapTooSmall},
		"a burst after a steady time":     {busy(model{live: plus(ramp(0, 1, 130), ramp(9.6, 9.9, 90))}), []fact{heapError}, evidence.HeapTooSmall},
		"one request that is too large":   {model{eden: 150, youngEvery: 6}, []fact{heapError}, evidence.HeapTooSmall},
		"full before the first snapshot":  {model{live: ramp(9.8, 9.9, 250)}, []fact{heapError, noSnapshots}, evidence.HeapTooSmall},
		"a slow climb with no snapshots":  {model{live: ramp(0, 10, 250)}, []fact{heapError, noSnapshots}, evidence.UnknownCause},
		"too busy collecting to finish":   {model{live: ramp(0, 0.5, 245), youngEvery: 0.1, wholeEvery: 0.1}, []fact{timedOut}, evidence.HeapTooSmall},
		"a timeout with room in the heap": {busy(model{wholeEvery: 1}), []fact{timedOut}, evidence.UnknownCause},
		"the direct cap":                  {model{direct: ramp(0, 10, 64)}, []fact{printed(10, workerLine)}, evidence.DirectBuffers},
		"the metaspace cap":               {model{}, []fact{printed(10, "java.lang.OutOfMemoryError: Metaspace")}, evidence.Metaspace},
		"a crash":                         {model{}, []fact{exit(3)}, evidence.UnknownCause},
	} {
		got := Trial(trialOf(slices.Concat([]fact{modelled(10, c.model)}, c.end)...))
		if got.Cause != c.want {
			t.Errorf("%s: got %s with %+v, want %s", name, got.Cause, got.CauseFigures, c.want)
		}
	}
}

// A busy machine stretches a run, and must not change what filled its heap.
func TestTheCauseOfAFewLargeArraysHoldsAtAnyPace(t *testing.T) {
	for _, seconds := range []float64{1, 2, 4, 8, 60} {
		for arrays := 2.0; arrays <= 7; arrays++ {
			loaded := ramp(0.6*seconds, 0.95*seconds, arrays)
			live := plus(ramp(0, seconds, 4), func(at float64) float64 { return 220 / arrays * math.Ceil(loaded(at)) })
			got := Trial(trialOf(modelled(seconds, model{live: live, youngEvery: seconds / 100}), printed(seconds, heapLine)))
			if got.Cause != evidence.HeapTooSmall {
				t.Errorf("%g arrays in %g s: got %s", arrays, seconds, got.Cause)
			}
		}
	}
}

func TestTheTimeOfASlowStartIsNoPartOfAClimb(t *testing.T) {
	live := plus(ramp(0, 2.2, 4), ramp(2.2, 2.95, 220))
	got := Trial(trialOf(modelled(3, model{live: live, youngEvery: 0.03}), printed(3, heapLine)))
	if got.Cause != evidence.HeapTooSmall {
		t.Errorf("got %s with %+v", got.Cause, got.CauseFigures)
	}
}

func TestCauseWithoutSnapshots(t *testing.T) {
	kill := stopped(1, evidence.StopPmem)
	small := func(ev *evidence.Trial) { ev.Limits.Container = 32 * mib }
	python := func(ev *evidence.Trial) {
		ev.Memory.Processes = append(ev.Memory.Processes, evidence.Process{Command: []string{"python3"}, RSSAtPeak: 400 * mib})
	}
	for name, c := range map[string]struct {
		facts []fact
		want  evidence.Cause
	}{
		"it ended well":         {[]fact{process(9, "java", "App")}, evidence.NoCause},
		"a kill":                {[]fact{process(9, "java", "App"), kill}, evidence.UnknownCause},
		"a heap error":          {[]fact{printed(1, heapLine)}, evidence.UnknownCause},
		"no JVM":                {[]fact{python, kill}, evidence.UnknownCause},
		"another process":       {[]fact{process(9, "java", "App"), python, kill}, evidence.OtherProcess},
		"no JVM fits":           {[]fact{process(9, "java", "App"), small, kill}, evidence.LimitTooSmall},
		"touched as it started": {[]fact{process(9, "java", "-Xms500m", "-XX:+AlwaysPreTouch", "App"), kill}, evidence.HeapTooLarge},
	} {
		if got := Trial(trialOf(c.facts...)); got.Cause != c.want {
			t.Errorf("%s: got %s, want %s", name, got.Cause, c.want)
		}
	}
}

func TestCauseNamesTheClassesThatGrew(t *testing.T) {
	histograms := func(ev *evidence.Trial) {
		ev.JVM.Memory.Histograms = []evidence.Histogram{
			{Classes: []evidence.Class{{Name: "[B", Objects: 10, Bytes: 30 * mib}, {Name: "Session", Objects: 1, Bytes: mib}}},
			{Classes: []evidence.Class{{Name: "Session", Objects: 91, Bytes: 91 * mib}, {Name: "[B", Objects: 10, Bytes: 30 * mib}}},
			{Classes: []evidence.Class{{Name: "[B", Objects: 1, Bytes: mib}}}, // the error has freed the rest
		}
	}
	leak := modelled(10, model{live: ramp(0, 10, 240), youngEvery: 0.5})
	got := Trial(trialOf(leak, histograms, printed(10, heapLine))).CauseFigures
	if !slices.Equal(got.Classes, []evidence.Class{{Name: "Session", Objects: 90, Bytes: 90 * mib}}) || got.Limit != 256*mib {
		t.Errorf("got %+v", got)
	}
}

func TestResidentIsTakenAtThePeakOfTheWholeTree(t *testing.T) {
	for name, m := range map[string]model{
		"the JVM's peak":        {direct: sawtooth(6, 200), others: flat(5)},
		"a larger child's peak": {direct: ramp(0, 10, 20), others: sawtooth(6, 300)},
		"a smaller child's":     {live: flat(300), others: sawtooth(6, 100)},
	} {
		got := Trial(trialOf(modelled(10, m)))
		d := got.ResidentDetail
		if d.At < 5.9 || d.At > 6 || got.Resident.Sum() != got.PeakRSS || got.Resident.OtherProcesses != m.others.bytes(d.At) || d.Age != nil {
			t.Errorf("%s: got %+v with %+v, and a peak of %d", name, got.Resident, d, got.PeakRSS)
		}
	}
}

func TestAKernelKillGivesTheSnapshotsAge(t *testing.T) {
	livesOn := func(ev *evidence.Trial) {
		ev.Memory.Samples = append(ev.Memory.Samples, evidence.Sample{At: 12, RSS: ev.Memory.PeakRSS + 40*mib})
		ev.Memory.PeakRSS += 40 * mib
	}
	got := Trial(trialOf(modelled(10, model{direct: ramp(0, 10, 400)}), livesOn, killedByKernel(480)))
	if d := got.ResidentDetail; *d.Age != 2 || d.Unseen != 40*mib || got.Resident.OtherProcesses != 0 {
		t.Errorf("got %+v with %+v", got.Resident, d)
	}
}

func TestWhatIsNotKnownHasItsReason(t *testing.T) {
	noHeap := func(ev *evidence.Trial) { ev.JVM.Memory.Snapshots = nil }
	java8 := modelled(1, model{noMalloc: true})
	musl := func(ev *evidence.Trial) { ev.JVM.Memory.Allocator = "musl" }
	for want, facts := range map[result.Gap][]fact{
		result.NoProbe: nil, result.NoSnapshots: {probed()}, result.NoHeapRange: {java8, noHeap},
		result.NoMallocFigures: {java8}, result.OtherAllocator: {java8, musl}, result.NoTracking: {modelled(1, model{})},
	} {
		if got := Trial(trialOf(facts...)).ResidentDetail.Gaps; got[0] != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
