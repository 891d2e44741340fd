package size

import (
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/resident"
	"oomlab/harness/internal/result"
)

func TestZGCsHeapCountsAsTheLimitCountsIt(t *testing.T) {
	for _, c := range []struct {
		measure      result.Measure
		heap, copies int64
	}{
		{result.ByCharged, 172, 0},
		{result.ByRSS, 512, 2},
	} {
		r := Read(result.Plan{Container: 640 * mib}, result.Trial{
			Outcome: evidence.Completed, Measure: c.measure, PeakRSS: 544 * mib, PeakCharged: 204 * mib,
			JVM:      &result.JVM{Version: "17.0.15", Collector: "Z", Arguments: []string{"-Xmx172m"}},
			Resident: &resident.Table{Heap: 512 * mib, Native: 32 * mib},
		})
		if r.HeapResident != c.heap*mib || r.HeapCopies != c.copies {
			t.Errorf("%s: got %+v", c.measure, r)
		}
	}
}

func TestTheLeastHeapFollowsTheGenerations(t *testing.T) {
	for _, c := range []struct {
		collector, flags string
		want             int64
	}{
		{"Serial", "", 135},
		{"Parallel", "-XX:NewRatio=1", 180},
		{"Parallel", "-XX:NewRatio=20", 100},
		{"Parallel", "-Xmn128m", 228},
		{"Serial", "-XX:NewSize=8m", 135},
		{"G1", "", 100},
		{"G1", "-Xmn128m", 228},
		{"G1", "-XX:MaxNewSize=128m", 100},
		{"Shenandoah", "-Xmn128m", 100},
	} {
		got := generationsOf(&result.JVM{Collector: c.collector, Arguments: strings.Fields(c.flags)}).LeastHeap(90 * mib)
		if got != c.want*mib {
			t.Errorf("%s %s: got %d MiB for 90 MiB of live data, want %d", c.collector, c.flags, got/mib, c.want)
		}
	}
}
