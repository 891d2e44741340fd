package size

import (
	"math"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

const (
	// leastDirect leaves room for the buffers that the JDK itself keeps for each thread's I/O.
	leastDirect      = 16 * jvm.MiB
	mostDirectPoints = 4
	// directAim is the fraction of the allowed slowdown that the direct cap may use. The heap gets the rest.
	directAim = 0.8
)

// findDirectCap starts a quarter above the roomy peak. Where that is a large part
// of the whole, it tries lower caps, because the peak may be mostly garbage.
func (s *search) findDirectCap() error {
	needs := s.needs()
	s.direct = max(roundUp(needs.PeakDirect+needs.PeakDirect/4), leastDirect)
	others := needs.LiveHeap + needs.Rest
	if needs.PeakDirect <= max(others/2, 2*leastDirect) && s.leak(s.roomy) != evidence.DirectBuffers {
		return nil
	}
	var passed []Reading
	p := s.roomy[0].Point
	low, high := leastDirect/2, needs.PeakDirect
	for range mostDirectPoints {
		p.Direct = roundUp(max(int64(math.Sqrt(float64(low)*float64(high))), s.affordableCap()))
		// The caps near the peak are left out: under another load, buffers that are in use could need them.
		if p.Direct < leastDirect || p.Direct > needs.PeakDirect/4*3 || high-low < (others+high)/16 || !s.hasSpareTrials() {
			break
		}
		t, err := s.try(result.DirectSearch, p)
		if err != nil {
			return err
		}
		if workFault([]Reading{t}, s.roomy) != "" {
			low = p.Direct
			continue
		}
		passed, high = append(passed, t), min(high, p.Direct)
		s.capIsFilled, s.capCost = true, s.costOfCap(passed)
	}
	if s.capIsFilled {
		s.direct = min(s.direct, roundUp(max(high, s.affordableCap())))
	}
	return nil
}

// costOfCap is the slowdown times the cap. Half the cap means twice the collections, so all
// trials measure the same figure. Their median is not moved by one that was slow by chance.
func (s *search) costOfCap(trials []Reading) float64 {
	return median(trials, func(t Reading) float64 { return slowdownByGC([]Reading{t}, s.roomy) * float64(t.Direct) })
}

// affordableCap is the lowest cap whose collections stay within their part of the slowdown.
func (s *search) affordableCap() int64 {
	if s.capCost == 0 {
		return 0
	}
	return int64(min(s.capCost/(directAim*s.MaxSlowdown), float64(s.roomy[0].Direct)))
}

// capIsToBlame reports whether the cap's collections explain most of a slowdown, so that more heap would not cure it.
func (s *search) capIsToBlame(trials []Reading) bool {
	return workFault(trials, s.roomy) == "" && 2*s.capCost/float64(trials[0].Direct) > Slowdown(trials, s.roomy).Fraction
}

// widenDirect gives a container's last spare memory to a cap that is not filled, where it costs nothing and guards against a burst.
func (s *search) widenDirect(p Point) Point {
	for !s.capIsFilled {
		wider := p
		wider.Direct = roundUp(p.Direct + 1)
		if wider.Direct > 2*s.direct || !s.model.fits(wider) {
			break
		}
		p = wider
	}
	return p
}
