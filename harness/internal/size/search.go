package size

import (
	"math"
	"slices"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

const (
	roomyTrials = 3
	// mostWidenings bounds how often a roomy run that fails is given more room.
	mostWidenings  = 3
	leastRoomyHeap = 256 * jvm.MiB
	// A slowdown within this fraction of its limit, on either side, gets more trials.
	closeCall = 0.35
	// aim is the fraction of the allowed slowdown that the search uses, so that the fresh trials seldom exceed it.
	aim = 0.9
)

// bench runs one trial. The search does nothing else to the world, so a
// resumed one retraces its steps when it is given the stored readings.
type bench func(result.Role, Point) (Reading, error)

// problem is what a search is asked.
type problem struct {
	Rules
	today       Reading
	steps       []int64 // the containers to choose from, in rising order
	leastHeap   int64   // with which the framework starts
	trials      int     // the most to run
	confirm     int     // the fresh trials that a choice must pass
	allowGrowth bool
}

// answer is a confirmed point, or else a refusal and the point that shows it.
type answer struct {
	role    result.Role
	point   Point
	refusal result.Refusal
	leak    evidence.Cause
}

// search is a problem while it is solved.
type search struct {
	problem
	bench bench
	model model
	roomy []Reading

	direct      int64   // the least cap to give
	capIsFilled bool    // by garbage, so a larger cap costs memory
	capCost     float64 // the slowdown that such a cap causes, times its bytes
	tooSmall    int64   // the largest heap that was slow or failed
	fastHeaps   []int64
}

// solve measures with room to spare, finds the direct cap and then the container, and confirms them.
func (s *search) solve() (answer, error) {
	s.model.Rules = s.Rules
	refused, err := s.measureRoomy()
	if refused.refusal != "" || err != nil {
		return refused, err
	}
	if err := s.findDirectCap(); err != nil {
		return answer{}, err
	}
	// Buffers that a lower cap has collected in time were garbage, and no leak.
	if s.leak(s.roomy) == evidence.DirectBuffers && !s.capIsFilled {
		return answer{result.Roomy, s.roomy[0].Point, result.Leaks, evidence.DirectBuffers}, nil
	}
	s.fastHeaps = []int64{s.roomy[0].Heap}
	last := answer{refusal: result.NothingFits}
	for s.trials >= s.confirm {
		p, err := s.findContainer()
		if p == (Point{}) || err != nil {
			return last, err
		}
		next, settled, err := s.confirmChoice(p)
		if settled || err != nil {
			return next, err
		}
		last = next
	}
	return last, nil
}

func (s *search) try(role result.Role, p Point) (Reading, error) {
	s.trials--
	t, err := s.bench(role, p)
	t.Point = p // the JVM may have aligned its heap
	if err == nil && (role != result.Roomy || t.completed()) {
		s.model.learn(t)
	}
	return t, err
}

// hasSpareTrials keeps enough for two confirmations, since the first may fail.
func (s *search) hasSpareTrials() bool { return s.trials > 2*s.confirm }

// leak is the kind of growth that most of the trials show, if any.
// Once two of them show it, a trial that was too short to tell has no vote.
func (s *search) leak(trials []Reading) evidence.Cause {
	growing := only(trials, func(t Reading) bool { return t.Leak != "" })
	if len(growing) >= 2 {
		trials = only(trials, func(t Reading) bool { return !t.TooShort })
	}
	if s.allowGrowth || 2*len(growing) <= len(trials) {
		return ""
	}
	return growing[len(growing)-1].Leak
}

// measureRoomy finds a point at which memory holds nothing back. It returns a refusal if there is none.
func (s *search) measureRoomy() (answer, error) {
	heap := max(2*s.today.Heap, leastRoomyHeap)
	direct, rest := max(heap, 2*s.today.Direct), max(s.today.Container, leastRoomyHeap)
	for widenings := 0; len(s.roomy) < roomyTrials; {
		p := s.withinMachine(heap, direct, rest)
		t, err := s.try(result.Roomy, p)
		if err != nil {
			return answer{}, err
		}
		switch {
		case t.Outcome == evidence.DirectOOM:
			direct *= 4
		case t.Outcome.Killed():
			rest *= 4
		case t.Outcome == evidence.HeapOOM, t.Thrashes, t.completed() && t.LiveHeap > p.Heap/3:
			heap *= 4
		}
		canWiden := widenings < mostWidenings && s.hasSpareTrials() && s.withinMachine(heap, direct, rest) != p
		leak := s.leak([]Reading{t})
		switch {
		case !t.completed() && leak != "" && widenings > 0:
			return answer{result.Roomy, p, result.Leaks, leak}, nil
		case canWiden:
			s.roomy = nil
			widenings++
		case !t.completed():
			return answer{role: result.Roomy, point: p, refusal: result.FailsInRoom}, nil
		default:
			s.roomy = append(s.roomy, t)
			heap, direct, rest = p.Heap, p.Direct, p.Container-p.Heap-p.Direct
		}
	}
	leak := s.leak(s.roomy)
	if leak != "" && leak != evidence.DirectBuffers {
		return answer{result.Roomy, s.roomy[0].Point, result.Leaks, leak}, nil
	}
	return answer{}, nil
}

// withinMachine makes a point of three parts, and cuts them down to what can be tested.
func (s *search) withinMachine(heap, direct, rest int64) Point {
	largest := s.steps[len(s.steps)-1]
	i, _ := slices.BinarySearch(s.steps, min(heap+direct+rest, largest))
	return Point{s.steps[i], roundUp(min(heap, largest/2)), roundUp(min(direct, largest/4))}
}

// measure runs a point once, and again while its speed is in doubt.
func (s *search) measure(role result.Role, p Point, limit float64) ([]Reading, error) {
	var trials []Reading
	for {
		t, err := s.try(role, p)
		trials = append(trials, t)
		if err != nil || workFault(trials, s.roomy) != "" {
			return trials, err
		}
		switch {
		case len(trials) == 1 && s.slowByClock(trials, limit) && s.trials > s.confirm+2:
			if err := s.checkClock(); err != nil {
				return trials, err
			}
			if !s.slowByClock(trials, limit) {
				return trials, nil
			}
		case !s.isClose(trials, limit) || len(trials) == roomyTrials || !s.hasSpareTrials():
			return trials, nil
		}
	}
}

// isClose reports whether a slowdown is near enough to its limit for more trials. A cap that garbage
// fills brings every point near it, so there the trials are kept for the points that seem too slow.
func (s *search) isClose(trials []Reading, limit float64) bool {
	over := Slowdown(trials, s.roomy).Fraction - limit
	if s.capIsFilled {
		return over > 0
	}
	return math.Abs(over) < closeCall*limit
}

// slowByClock reports whether the times speak against a point that its GC share would let pass.
func (s *search) slowByClock(trials []Reading, limit float64) bool {
	isSlower := median(trials, seconds) > (1+limit)*median(s.roomy, seconds) && clearlySlower(trials, s.roomy)
	return isSlower && slowdownByGC(trials, s.roomy) <= limit
}

// checkClock repeats the roomy run. If the machine has become busy, that widens the noise, and the clock no longer counts.
func (s *search) checkClock() error {
	t, err := s.try(result.Roomy, s.roomy[0].Point)
	if err == nil && t.completed() {
		s.roomy = append(s.roomy, t)
	}
	return err
}

func (s *search) isFast(trials []Reading, limit float64) bool {
	return workFault(trials, s.roomy) == "" && Slowdown(trials, s.roomy).Fraction <= limit
}

// needs are the three parts of the workload's memory, as far as they are known.
func (s *search) needs() result.Needs {
	var n result.Needs
	for _, t := range s.roomy {
		n.PeakDirect, n.Rest = max(n.PeakDirect, t.PeakDirect), max(n.Rest, t.Rest)
	}
	n.LiveHeap = s.model.liveHeap()
	return n
}
