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
		Peak: t.Peak(), PeakDirect: verdict.PeakDirect(t), LiveHeap: t.LiveHeap, HasFixedOld: hasFixedOld(t.JVM),
		Seconds: orZero(verdict.WorkSeconds(t)), GCFraction: orZero(verdict.GCFraction(t)), SharedCores: t.SharedWith > 0,
	}
	budget := verdict.Budget(alone)
	if budget != nil {
		r.Heap, r.Direct = budget.Heap, orZero(budget.Direct)
	}
	if budget != nil && budget.Rest != nil && t.Resident != nil {
		r.HeapResident, r.Rest = t.Resident.Heap, *budget.Rest
		return r
	}
	// With no table of resident memory, the heap counts only as far as it was used. That errs towards a larger container.
	r.HeapResident = min(orZero(t.PeakHeap), r.Peak)
	r.Rest = max(r.Peak-r.HeapResident-min(r.PeakDirect, r.Direct), 0)
	return r
}

// hasFixedOld reports whether the old generation is the default two thirds of the heap, and can never be more.
func hasFixedOld(j *result.JVM) bool {
	if j == nil || j.Collector != "Serial" && j.Collector != "Parallel" {
		return false
	}
	given := jvm.Effective(j.Arguments)
	return given["NewRatio"] == "" && given["NewSize"] == "" && given["MaxNewSize"] == ""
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
