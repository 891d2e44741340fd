package kube

import (
	"fmt"
	"slices"
	"sync"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/judge"
	"oomlab/harness/internal/trial"
)

// seats are our pods that have a node, and will make room when they end.
type seats struct {
	mu    sync.Mutex
	taken []*seat
}

type seat struct {
	node  string
	crowd int // the most of our pods that were on its node at one time, itself included
}

func (s *seats) take(node string) *seat {
	s.mu.Lock()
	defer s.mu.Unlock()
	mine := &seat{node: node}
	s.taken = append(s.taken, mine)
	neighbors := slices.DeleteFunc(slices.Clone(s.taken), func(other *seat) bool { return other.node != node })
	for _, each := range neighbors {
		each.crowd = max(each.crowd, len(neighbors))
	}
	return mine
}

// leave returns the seat's crowd.
func (s *seats) leave(mine *seat) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken = slices.DeleteFunc(s.taken, func(other *seat) bool { return other == mine })
	return mine.crowd
}

func (s *seats) anyTaken() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.taken) > 0
}

// checkCrowd is for a workload without cpus, of which the scheduler puts several on each core.
func (a *attempt) checkCrowd(r trial.Recording) error {
	if a.task.Spec.Sandbox.CPUs > 0 || r.Node.Cores == 0 || a.crowd <= r.Node.Cores {
		return nil
	}
	crowded := fmt.Sprintf("%d trials shared the %d cores of the node %s", a.crowd, r.Node.Cores, a.node)
	outcome := judge.Trial(r.Evidence).Outcome
	if outcome == evidence.Timeout || outcome == evidence.Stalled {
		return fmt.Errorf("a trial ended as %s while %s, which may be the cause: set cpus, or lower --parallel", outcome, crowded)
	}
	a.sayOnce("crowd", "%s, so their times are noisy, and a service with a duration does less work: set cpus, or lower --parallel", crowded)
	return nil
}
