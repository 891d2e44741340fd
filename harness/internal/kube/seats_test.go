package kube

import (
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/trial"
)

func TestASeatKnowsTheMostPodsOnItsNode(t *testing.T) {
	var s seats
	first, elsewhere := s.take("a"), s.take("b")
	s.leave(s.take("a"))
	last := s.take("a")
	got := [3]int{s.leave(first), s.leave(elsewhere), s.leave(last)}
	if got != [3]int{2, 1, 2} || s.anyTaken() {
		t.Errorf("the crowds are %v, and %d seats are left", got, len(s.taken))
	}
}

func TestATimeoutOnACrowdedNodeIsNoOutcome(t *testing.T) {
	timeout := &evidence.Stop{Reason: evidence.StopTimeout}
	for _, c := range []struct {
		crowd           int
		cpus            float64
		stop            *evidence.Stop
		refused, warned bool
	}{
		{crowd: 3, stop: timeout, refused: true},
		{crowd: 3, warned: true},
		{crowd: 2, stop: timeout},
		{crowd: 3, cpus: 0.5, stop: timeout},
	} {
		var said strings.Builder
		a := (&Cluster{Progress: &said}).newAttempt(plan{task: pod.Task{Spec: &trial.Spec{Sandbox: sandbox.Spec{CPUs: c.cpus}}}})
		a.crowd = c.crowd
		err := a.checkCrowd(trial.Recording{Evidence: evidence.Trial{Stop: c.stop}, Node: &evidence.Node{Cores: 2}})
		if (err != nil) != c.refused || (said.Len() > 0) != c.warned {
			t.Errorf("%+v gives %v, and says %q", c, err, said.String())
		}
	}
}
