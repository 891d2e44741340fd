package size

import (
	"slices"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

// findContainer gives each container the largest heap that fits in it, and halves the range
// between a heap that is too small and one that is fast. It returns no point if nothing fits.
func (s *search) findContainer() (Point, error) {
	for {
		open, enough := s.candidates()
		// One step less is not worth the trials for a second confirmation.
		savesLittle := len(open) == 1 && s.trials == 2*s.confirm && enough != Point{}
		if len(open) == 0 || savesLittle || s.trials <= s.confirm {
			return enough, nil
		}
		p := s.nextOf(open)
		limit := aim * s.MaxSlowdown
		trials, err := s.measure(result.HeapSearch, p, limit)
		if err != nil {
			return Point{}, err
		}
		s.conclude(p, trials, limit)
	}
}

// candidates lists the points whose heap may or may not do, and the smallest whose heap is known to.
func (s *search) candidates() (open []Point, enough Point) {
	fast := slices.DeleteFunc(slices.Clone(s.fastHeaps), func(heap int64) bool { return heap <= s.tooSmall })
	if len(fast) == 0 {
		return nil, Point{}
	}
	least := max(s.tooSmall+1, s.leastHeap, s.model.leastHeap())
	for _, container := range s.steps {
		heap := s.model.largestHeap(container, s.direct)
		if heap < least {
			continue
		}
		p := s.widenDirect(Point{container, heap, s.direct})
		if heap >= slices.Min(fast) {
			return open, p
		}
		open = append(open, p)
	}
	return open, Point{}
}

// nextOf starts at twice the live heap, where most collectors are at ease. It stays
// above the live heap for as long as there is anything else to try.
func (s *search) nextOf(open []Point) Point {
	live := s.needs().LiveHeap
	firstAbove := func(heap int64) int { return slices.IndexFunc(open, func(p Point) bool { return p.Heap >= heap }) }
	guess := firstAbove(2 * live)
	if live > 0 && guess >= 0 && s.tooSmall == 0 && len(s.fastHeaps) == 1 {
		return open[guess]
	}
	likely := firstAbove(live)
	if likely < 0 {
		return open[len(open)-1]
	}
	return open[(likely+len(open))/2]
}

// conclude notes what a point's trials say about its heap or its cap. The model has learnt from a kill already.
func (s *search) conclude(p Point, trials []Reading, limit float64) {
	last := trials[len(trials)-1].Outcome
	switch {
	case last.Killed():
	case last == evidence.DirectOOM:
		s.direct = roundUp(p.Direct + p.Direct/2)
	case s.isFast(trials, limit):
		s.fastHeaps = append(s.fastHeaps, p.Heap)
	case s.capIsToBlame(trials):
		s.direct = roundUp(p.Direct + p.Direct/4)
	case last == evidence.HeapOOM: // near this heap it may fail only now and then
		s.tooSmall = max(s.tooSmall, p.Heap+p.Heap/10)
	default:
		s.tooSmall = max(s.tooSmall, p.Heap)
	}
}

// confirmChoice runs fresh trials, because the point was picked for looking good.
// The answer is not settled if a larger point should be tried.
func (s *search) confirmChoice(p Point) (a answer, settled bool, err error) {
	a = answer{role: result.Confirmation, point: p}
	var trials []Reading
	for len(trials) < s.confirm && !s.isRuledOut(trials) {
		if len(trials) > 0 && len(trials) == s.confirm-1 && s.slowByClock(trials, s.MaxSlowdown) && s.trials > 1 {
			if err := s.checkClock(); err != nil {
				return a, false, err
			}
		}
		t, err := s.try(result.Confirmation, p)
		if err != nil {
			return a, false, err
		}
		trials = append(trials, t)
	}
	if s.Fault(trials, s.roomy) != "" {
		s.conclude(p, trials, s.MaxSlowdown)
		if s.tooSmall >= p.Heap { // it came close, so a little more heap is likely to do
			s.fastHeaps = append(s.fastHeaps, s.tooSmall+s.tooSmall/10)
		}
		a.refusal = result.NotConfirmed
		return a, false, nil
	}
	// A heap leak shows only once the heap is small enough to be collected.
	leak := s.leak(trials)
	if leak != "" && (leak != evidence.DirectBuffers || !s.capIsFilled) {
		a.refusal, a.leak = result.Leaks, leak
		return a, true, nil
	}
	return a, !s.model.isNarrow(p, trials) || s.model.fits(p), nil
}

// isRuledOut reports whether no further trial could save a point.
func (s *search) isRuledOut(trials []Reading) bool {
	if len(trials) == 0 {
		return false
	}
	fault := s.Fault(trials, s.roomy)
	if fault != result.TooSlow {
		return fault != ""
	}
	slow := only(trials, func(t Reading) bool { return slowdownByGC([]Reading{t}, s.roomy) > s.MaxSlowdown })
	return 2*len(slow) > s.confirm
}
