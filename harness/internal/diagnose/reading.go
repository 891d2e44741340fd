package diagnose

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/judge"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/resident"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/verdict"
)

// look is a judged trial with its evidence.
type look struct {
	result.Trial
	name string
	ev   evidence.Trial
	// overridden are the options that diagnose added, and that did not hold in the JVM.
	overridden []result.Override
}

// ranOut is true of a trial that met a limit on memory, or went over one that was not enforced.
func (l look) ranOut() bool {
	if l.Outcome == evidence.Completed {
		return l.OverSize && l.ev.Limits.Enforce != evidence.Cgroup || l.starved()
	}
	return l.Outcome.Killed() || l.Outcome.OutOfMemory() || isFault(l.Cause)
}

// starved is true of a trial that completed, but spent most of its time collecting a heap that was nearly full.
func (l look) starved() bool { return l.thrashes() && l.LiveHeap > l.maxHeap()*2/3 }

func (l look) thrashes() bool { return verdict.Thrashes(&result.Case{Trials: []result.Trial{l.Trial}}) }

func (l look) tooShort() bool {
	return l.Outcome == evidence.Completed && l.Growth != nil && l.Growth.Verdict == result.TooShort
}

// verdictOn gives a region's verdict on growth.
func (l look) verdictOn(region resident.Region) result.GrowthVerdict {
	if l.Growth == nil || l.Growth.Resolution == 0 {
		return result.TooShort
	}
	i := slices.IndexFunc(l.Growth.Regions, func(r result.RegionGrowth) bool { return r.Region == region || region == resident.RSS })
	if i < 0 {
		return result.Steady
	}
	return l.Growth.Regions[i].Verdict
}

// levelledOff is true if a region stayed at one size after warm-up.
func (l look) levelledOff(region resident.Region) bool {
	if region == resident.Heap && l.tooShort() && l.ev.Service == nil {
		return judge.HeapSettled(l.ev.JVM, l.PeakHeap)
	}
	if l.Outcome != evidence.Completed || l.verdictOn(region) != result.Steady {
		return false
	}
	if region != resident.Native {
		return true
	}
	// Streams that nobody closes are steady too if collections free them now and then.
	var most, least int64 = 0, math.MaxInt64
	for _, snapshot := range l.ev.Timeline() {
		inUse := snapshot.Table.Native
		if snapshot.Malloc != nil && snapshot.Malloc.Live != nil {
			inUse = *snapshot.Malloc.Live
		}
		most = max(most, inUse)
		// The program may free it all as it ends.
		if snapshot.At >= l.Growth.From && snapshot.At < l.Growth.To-1 {
			least = min(least, inUse)
		}
	}
	return least >= most*2/3 && l.freedByCollection() < most/4
}

// climbing is true if a region was still rising at the end. Unlike the verdict on growth, it also answers for a short run.
func (l look) climbing(region resident.Region) bool {
	const leastSeconds, leastStep = 2, 4 * jvm.MiB
	if region == "" || region == resident.RSS {
		return false
	}
	growth := l.verdictOn(region)
	if growth != result.TooShort || l.Seconds < leastSeconds {
		return growth == result.Growing
	}
	// The highest size by the end of each quarter of the run.
	var highest [4]int64
	for _, snapshot := range l.ev.Timeline() {
		for quarter := min(int(4*max(snapshot.At, 0)/l.Seconds), 3); quarter < 4; quarter++ {
			highest[quarter] = max(highest[quarter], snapshot.Table.Of(region))
		}
	}
	step := max(leastStep, highest[3]/10)
	return highest[3]-highest[2] >= step && highest[2]-highest[1] >= step
}

// mayLeakMalloc is true of a run too short for a verdict, in which more than buffers and the JIT compiler kept filling the C heap.
func (l look) mayLeakMalloc() bool {
	const leastGain = 16 * jvm.MiB
	if !l.tooShort() || l.Growth.Resolution > 0 || !l.climbing(resident.Native) {
		return false
	}
	var halfway, most int64
	for _, snapshot := range l.ev.Timeline() {
		most = max(most, snapshot.Table.Native-snapshot.Direct)
		if snapshot.At <= l.Seconds/2 {
			halfway = most
		}
	}
	return most-halfway >= leastGain
}

// capHolds is true if the direct buffers were mostly garbage, under a cap that forces a collection before they fill the limit.
func (l look) capHolds(limit int64) bool {
	directCap, timeline := l.flag(jvm.MaxDirect), l.ev.Timeline()
	if directCap == 0 || l.PeakDirect == nil || len(timeline) == 0 {
		return false
	}
	atEnd := timeline[len(timeline)-1].Direct
	isGarbage := atEnd-l.freedByCollection() <= *l.PeakDirect/2
	return isGarbage && l.Peak()+directCap-*l.PeakDirect <= limit
}

// flag is a size that the JVM reported, or 0 if it has none or no bound.
func (l look) flag(name string) int64 {
	if l.ev.JVM == nil {
		return 0
	}
	size, err := strconv.ParseInt(l.ev.JVM.Flags[name].Value, 10, 64)
	if err != nil {
		return 0
	}
	return max(size, 0)
}

func (l look) maxHeap() int64 {
	if l.ev.JVM == nil {
		return 0
	}
	// The JVM rounds the size up, and a remedy should keep the user's own figure.
	options, _ := judge.Options(l.ev)
	asked := jvm.Number(options, jvm.MaxHeap)
	return cmp.Or(asked, l.flag("MaxHeapSize"), l.ev.JVM.MaxHeap)
}

func (l look) readyAt() float64 {
	if l.ev.Service == nil || l.ev.Service.ReadyAt == nil {
		return 0
	}
	return *l.ev.Service.ReadyAt
}

func (l look) memory() evidence.JVMMemory {
	if l.ev.JVM == nil || l.ev.JVM.Memory == nil {
		return evidence.JVMMemory{}
	}
	return *l.ev.JVM.Memory
}

// freedByCollection is the native memory that only objects which nobody used any more were holding at the end.
func (l look) freedByCollection() int64 {
	steps := l.memory().Experiments
	if len(steps) < 2 {
		return 0
	}
	before, after := steps[0], steps[1]
	if before.MallocLive != nil && after.MallocLive != nil {
		return *before.MallocLive - *after.MallocLive
	}
	// A collection may shrink the heap too.
	timeline := l.ev.Timeline()
	if len(timeline) == 0 {
		return 0
	}
	return before.RSS - after.RSS - timeline[len(timeline)-1].Table.Heap
}
