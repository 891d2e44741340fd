package report

import (
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

func sizeRun() result.Run {
	run := runOf("size", "billing", result.Pass)
	run.Size = &result.Size{
		MinHeadroom: 0.1, MaxSlowdown: 0.1, TrialsRun: 15, PaketoReserves: mib(560),
		Needs:  &result.Needs{LiveHeap: mib(80), PeakDirect: mib(30), Rest: mib(100)},
		Choice: &result.SizeChoice{Case: "confirmation", Paste: "-Xmx200m", Saving: mib(128), Proves: "little"},
	}
	add := func(role result.Role, container, heap int64, outcome evidence.Outcome, slowdown float64, fault result.SizeFault) {
		c := thrice(string(role), trialOf(outcome, 300, 30))
		p := result.SizePoint{Case: c.Name, Role: role, Container: mib(container), Heap: mib(heap), Direct: mib(48), Fault: fault}
		if outcome == evidence.Completed {
			p.Slowdown = &result.Slowdown{Fraction: slowdown}
		}
		run.Cases, run.Size.Points = append(run.Cases, c), append(run.Size.Points, p)
	}
	add(result.Today, 512, 460, evidence.CgroupOOM, 0, result.DidNotComplete)
	add(result.Roomy, 2048, 920, evidence.Completed, 0, "")
	add(result.HeapSearch, 320, 140, evidence.Completed, 0.9, result.TooSlow)
	add(result.HeapSearch, 352, 180, evidence.Completed, 0.098, "")
	add(result.Confirmation, 384, 200, evidence.Completed, 0.06, "")
	add(result.PaketoFormula, 768, 208, evidence.DirectOOM, 0, result.DidNotComplete)
	return run
}

func TestSizeReport(t *testing.T) {
	leaking := changed(sizeRun(), func(run *result.Run) {
		run.Verdict = result.Fail
		run.Size.Choice, run.Size.Refusal, run.Size.RefusedAt, run.Size.Leak = nil, result.Leaks, "roomy", evidence.NativeLeak
	})
	interrupted := changed(sizeRun(), func(run *result.Run) { run.Status, run.Verdict = result.Interrupted, "" })
	for _, test := range []struct {
		run    result.Run
		format Format
		want   []string
	}{
		{sizeRun(), Text, []string{
			"use 384 MiB, with a heap of 200 MiB and a direct cap of 48 MiB", "-Xmx200m", "That saves 128 MiB (25%) of today's 512 MiB.",
			"not safe: cgroup-oom", "A heap of 140 MiB in 320 MiB was too small: too slow.", "It would refuse to start in 512 MiB.", "| 6%, recommended",
			"352 MiB kept the rules in its few trials", "9.8% too near a limit",
		}},
		{sizeRun(), HTML, []string{"Container against slowdown", "at most 10%"}},
		{sizeRun(), CSV, []string{"confirmation,confirmation,true,,402653184,209715200,50331648,3"}},
		{leaking, Text, []string{"no size is safe", "(native-leak)", "oomlab diagnose"}},
		{leaking, JUnit, []string{`failures="1"`, "(native-leak)"}},
		{interrupted, Text, []string{"did not finish"}},
	} {
		got := squeezed(render(t, test.format, test.run, Options{}))
		for _, want := range test.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", test.format, want, got)
			}
		}
		if !passed(test.run) && strings.Contains(got, "-Xmx200m") {
			t.Errorf("%s has a block to paste without a pass", test.format)
		}
	}
}
