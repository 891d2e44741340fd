package judge

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/resident"
)

// track is a size over time, in order of time. Each reading holds until the next.
type track []evidence.Reading

func regionTrack(timeline []evidence.Snapshot, region resident.Region) track {
	c := make(track, len(timeline))
	for i, s := range timeline {
		c[i] = evidence.Reading{At: s.At, Value: s.Table.Of(region)}
	}
	return c
}

// merged puts the readings of several tracks in order.
func merged(tracks ...track) track {
	all := slices.Concat(tracks...)
	slices.SortStableFunc(all, func(a, b evidence.Reading) int { return cmp.Compare(a.At, b.At) })
	return all
}

// until has the readings up to a time.
func (c track) until(at float64) track {
	return c[:sort.Search(len(c), func(i int) bool { return c[i].At > at })]
}

// between has the readings that held at any time from one moment to another, and at least one.
func (c track) between(from, to float64) track {
	first := max(len(c.until(from))-1, 0)
	return c[first:max(len(c.until(to)), first+1)]
}

func (c track) at(at float64) int64 { return c.between(at, at)[0].Value }

func (c track) last() evidence.Reading { return c[len(c)-1] }

func (c track) lowest() int64 {
	low := int64(math.MaxInt64)
	for _, r := range c {
		low = min(low, r.Value)
	}
	return low
}

func (c track) highest() int64 {
	var high int64
	for _, r := range c {
		high = max(high, r.Value)
	}
	return high
}

// floor lowers each reading to the lowest that follows it. What is left is the memory that was never given back.
func (c track) floor() track {
	floor := slices.Clone(c)
	for i := len(floor) - 2; i >= 0; i-- {
		floor[i].Value = min(floor[i].Value, floor[i+1].Value)
	}
	return floor
}

// heapRecord is what the probe saw of the heap's contents. No reading is below what was live.
type heapRecord struct {
	used      track // with garbage
	survivors track // after each collection
	whole     track // after each collection of the whole heap
}

func heapRecordOf(j *evidence.JVM) heapRecord {
	var h heapRecord
	if j == nil {
		return h
	}
	for _, s := range j.Samples {
		h.used = append(h.used, evidence.Reading{At: s.At, Value: s.HeapUsed})
	}
	if j.Memory == nil {
		return h
	}
	whole := 0
	for _, s := range j.Memory.Survivors {
		reading := evidence.Reading{At: s.At, Value: s.Bytes}
		h.survivors = append(h.survivors, reading)
		if s.Whole > whole {
			h.whole, whole = append(h.whole, reading), s.Whole
		}
	}
	return h
}

func (h heapRecord) until(at float64) heapRecord {
	return heapRecord{h.used.until(at), h.survivors.until(at), h.whole.until(at)}
}

// mostFreed is the most garbage that one collection was seen to remove.
func (h heapRecord) mostFreed() int64 {
	var most int64
	all := merged(h.used, h.survivors)
	for i := 1; i < len(all); i++ {
		most = max(most, all[i-1].Value-all[i].Value)
	}
	return most
}

// HeapSettled reports whether a job's data in the heap had stopped growing before the job ended. The peak may be nil.
// A job cannot be run for longer, and on a busy machine even a quick load of data climbs as slowly as a leak.
func HeapSettled(j *evidence.JVM, peak *int64) bool {
	h := heapRecordOf(j)
	return len(h.survivors) > 0 && len(h.used) > 0 && (peak != nil && h.stoodStill(*peak) || h.wasFreed())
}

// stoodStill is true if all of the data was in the heap for the last third of the time.
func (h heapRecord) stoodStill(peak int64) bool {
	from, to := h.used[0].At, h.survivors.last().At
	before := h.survivors.until(to - (to-from)/3)
	early, late := before.highest(), h.survivors[len(before):].highest()
	if late < early/2 {
		// No late collection saw the data before the job dropped it, so garbage must count too.
		late = peak
	}
	return early >= late-late/20
}

// wasFreed is true if half of the data went for good, and the job worked on. One that leaks lets go only as it ends.
func (h heapRecord) wasFreed() bool {
	most, freed := h.survivors.highest(), len(h.survivors)
	for freed > 0 && h.survivors[freed-1].Value <= most/2 {
		freed--
	}
	if freed == len(h.survivors) {
		return false
	}
	left := h.survivors[freed]
	return slices.ContainsFunc(h.used, func(r evidence.Reading) bool { return r.At > left.At && r.Value > left.Value+most/4 })
}
