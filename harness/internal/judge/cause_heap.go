package judge

import (
	"slices"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/resident"
)

// leakSeconds is the least time that a climb must take to be a leak.
const leakSeconds = 1.0

// causeOfFullHeap tells a heap that filled little by little from one that the data never fitted.
func causeOfFullHeap(j *evidence.JVM) suspect {
	h := heapRecordOf(j)
	if len(h.used) == 0 {
		return unknown
	}
	if len(h.survivors) == 0 {
		return causeWithoutSurvivors(j, h)
	}
	live := fullest(h.survivors)
	s := blame(evidence.HeapTooSmall, resident.Heap, live.Value)
	s.Limit, s.LiveHeap = j.MaxHeap, &live.Value
	// With little that is live, one request was too large for the heap.
	if live.Value >= j.MaxHeap/3 {
		markLeak(&s, h.until(live.At))
	}
	return s
}

// causeWithoutSurvivors has no figure for what was live. A heap that fills at once leaves the probe no room to take one.
func causeWithoutSurvivors(j *evidence.JVM, h heapRecord) suspect {
	s := blame(evidence.HeapTooSmall, resident.Heap, 0)
	s.Limit = j.MaxHeap
	if j.Memory != nil {
		return s // the probe was watching, and nothing was collected before the error
	}
	markLeak(&s, h.until(fullest(h.used).At))
	if s.cause == evidence.HeapLeak {
		return unknown // the climb may be garbage
	}
	return s
}

// fullest is when the heap first came close to the most that was live. Later it may thrash, or the error may free the data.
func fullest(heap track) evidence.Reading {
	most := heap.highest()
	first := slices.IndexFunc(heap, func(r evidence.Reading) bool { return r.Value >= most-most/20 })
	return evidence.Reading{At: heap[first].At, Value: most}
}

// markLeak calls it a leak if the live heap climbed steadily: through its upper half, or through the second half of the time.
func markLeak(s *suspect, h heapRecord) {
	floor := merged(h.used, h.survivors).floor()
	end := floor.last()
	for _, base := range []int64{end.Value / 2, floor.at((floor[0].At + end.At) / 2)} {
		if end.Value-base >= end.Value/16 && climbsSteadily(floor, base) {
			s.cause, s.From = evidence.HeapLeak, &base
			return
		}
	}
}

// climbsSteadily is true if a floor rose from a base to its end in small steps, and at an even pace.
func climbsSteadily(floor track, base int64) bool {
	top := floor.last().Value
	rise := top - base
	// The climb starts a little above the base, so that a slow start is no part of it.
	var marks [4]int // where each third of the rise starts, and the last ends
	for i, gain := range []int64{rise / 32, rise / 3, 2 * rise / 3, rise} {
		marks[i] = slices.IndexFunc(floor, func(r evidence.Reading) bool { return r.Value >= base+gain })
	}
	var inLargeSteps int64
	for i := max(marks[0], 1); i < len(floor); i++ {
		step := floor[i].Value - max(floor[i-1].Value, base)
		if step > min(rise/4, top/8) {
			inLargeSteps += step
		}
	}
	var thirds []float64
	for i := range 3 {
		thirds = append(thirds, floor[marks[i+1]].At-floor[marks[i]].At)
	}
	// A steady program that meets a burst spends nearly all its time on one of them.
	slices.Sort(thirds)
	seconds := thirds[0] + thirds[1] + thirds[2]
	return seconds >= leakSeconds && inLargeSteps < rise/3 && thirds[1] >= seconds/12
}

// isHeapFull is true if the last collection, of the whole heap, left next to no room.
func isHeapFull(j *evidence.JVM) bool {
	h := heapRecordOf(j)
	if len(h.whole) == 0 || j.MaxHeap == 0 {
		return false
	}
	return min(h.whole.last().Value, h.survivors.last().Value) >= j.MaxHeap-j.MaxHeap/10
}
