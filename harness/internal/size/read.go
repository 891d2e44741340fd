package size

import (
	"cmp"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/verdict"
)

// Read takes the figures of one trial of a case by the gate's own rules.
func Read(plan result.Plan, t result.Trial) Reading {
	alone := &result.Case{Plan: plan, Trials: []result.Trial{t}}
	r := Reading{
		Point:   Point{Container: plan.Container, Heap: plan.MaxHeap, Direct: orZero(plan.MaxDirect)},
		Outcome: t.Outcome, CutShort: verdict.CutShort(alone) > 0, Thrashes: verdict.Thrashes(alone), Leak: leakOf(t),
		Peak: t.Peak(), PeakDirect: verdict.PeakDirect(t), LiveHeap: t.LiveHeap, Generations: generationsOf(t.JVM),
		TooShort: t.Growth != nil && t.Growth.Verdict == result.TooShort, HeapCopies: heapCopies(t),
		Seconds: orZero(verdict.WorkSeconds(t)), GCFraction: orZero(verdict.GCFraction(t)), SharedCores: t.SharedWith > 0,
	}
	budget := verdict.Budget(alone)
	if budget != nil {
		r.Heap, r.Direct = budget.Heap, orZero(budget.Direct)
	}
	if budget != nil && budget.Rest != nil && t.Resident != nil {
		r.HeapResident, r.Rest = t.Resident.Heap, *budget.Rest
		if usesZGC(t) && r.HeapCopies == 0 { // the table counts its heap as RSS does, and the peak may not
			r.HeapResident = min(r.HeapResident, r.Heap, max(r.Peak-r.Rest-r.PeakDirect, 0))
		}
		return r
	}
	// With no table of resident memory, the heap counts only as far as it was used. That errs towards a larger container.
	r.HeapResident = min(r.counted(orZero(t.PeakHeap)), r.Peak)
	r.Rest = max(r.Peak-r.HeapResident-min(r.PeakDirect, r.Direct), 0)
	return r
}

func usesZGC(t result.Trial) bool { return t.JVM != nil && t.JVM.Collector == "Z" }

func heapCopies(t result.Trial) int64 {
	followsRSS := t.Measure == result.ByRSS || t.Measure == result.ByRSSStandIn
	if followsRSS && usesZGC(t) && !jvm.ZGCHasGenerations(t.JVM.Version, t.JVM.Arguments) {
		return 2
	}
	return 0
}

// leakOf names growth that no container would hold for ever. Mapped files end with the files.
func leakOf(t result.Trial) evidence.Cause {
	growing := t.Growth != nil && t.Growth.Verdict == result.Growing
	if !growing || t.Cause == evidence.NoCause || t.Cause == evidence.MappedFiles {
		return ""
	}
	// A failed trial also grew for the plain reason that it was too small.
	if t.Outcome != evidence.Completed && t.Cause != evidence.HeapLeak && t.Cause != evidence.NativeLeak {
		return ""
	}
	return cmp.Or(t.Cause, evidence.UnknownCause)
}

func orZero[T any](figure *T) (value T) {
	if figure != nil {
		value = *figure
	}
	return value
}
