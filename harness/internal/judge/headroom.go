package judge

import (
	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

// addHeadroom sets the peaks, and compares the one that could kill with the container's size.
func addHeadroom(t *result.Trial, ev evidence.Trial) {
	t.PeakRSS, t.PeakCharged, t.PeakSmaps = ev.Memory.PeakRSS, ev.Memory.PeakCharged, ev.Memory.PeakSmaps
	if t.PeakCharged > 0 && ev.KernelOOM != nil {
		// The kernel kills only when it can give nothing back, though no reading may have met that moment.
		t.PeakCharged = max(t.PeakCharged, ev.Limits.CgroupCap)
	}
	if ev.Limits.Container == 0 || t.PeakRSS == 0 && t.PeakCharged == 0 {
		return
	}
	switch {
	case ev.Limits.Smaps:
		t.Measure = result.BySmaps
	case ev.Limits.Enforce != evidence.Cgroup:
		t.Measure = result.ByRSS
	case t.PeakCharged > 0:
		t.Measure = result.ByCharged
	default:
		t.Measure = result.ByRSSStandIn
	}
	if t.Peak() > 0 {
		t.Headroom = new(1 - float64(t.Peak())/float64(ev.Limits.Container))
		t.OverSize = t.Peak() > ev.Limits.Container
	}
}

// measureWarnings are the ways in which RSS can give the wrong headroom.
func measureWarnings(ev evidence.Trial, t result.Trial) []string {
	var warnings []string
	if t.Measure == result.ByRSSStandIn {
		warnings = append(warnings, "the container's cgroup could not be read, so RSS stands in for charged memory. "+
			"RSS leaves out shared memory and the kernel's own, and it counts mapped files. "+
			"For a true headroom, run oomlab on the engine's machine")
	}
	if t.Measure == result.BySmaps {
		if usesZGC(ev) {
			warnings = append(warnings, "ZGC keeps its heap in shared memory, which YARN's smaps-based count leaves out. The node still pays for it")
		}
		return warnings
	}
	if t.Measure != result.ByCharged && t.Headroom != nil && mapsHeapThreeTimes(ev) {
		warning := "ZGC without generations maps its heap at three addresses, so RSS counts the heap up to three times"
		if ev.Limits.Enforce == evidence.Pmem {
			warning += ". YARN's monitor counts it in the same way, and a cgroup cap counts it once"
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

func usesZGC(ev evidence.Trial) bool {
	options, _ := Options(ev)
	return jvm.Effective(options)["UseZGC"] == "true" || ev.JVM != nil && ev.JVM.Collector == "Z"
}

func mapsHeapThreeTimes(ev evidence.Trial) bool {
	options, _ := Options(ev)
	var version string
	if ev.JVM != nil {
		version = ev.JVM.Version
	}
	return usesZGC(ev) && !jvm.ZGCHasGenerations(version, options)
}
