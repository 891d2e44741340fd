package size

import (
	"fmt"
	"math"
	"slices"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

// steadyEnough is the fraction of the allowed slowdown by which the roomy trials may differ.
const steadyEnough = 0.25

// leakDoubts warns if no group of trials ran long enough to show a leak.
func leakDoubts(isService bool, groups ...[]result.Trial) []string {
	var needs float64
	for _, trials := range groups {
		short := 0
		for _, t := range trials {
			if t.Growth != nil && t.Growth.Verdict == result.TooShort {
				short, needs = short+1, max(needs, t.Growth.NeedsSeconds)
			}
		}
		if 2*short < len(trials) {
			return nil
		}
	}
	if !isService {
		return []string{"the job ended too soon to tell whether its memory keeps growing, so this size holds only for an input that is no larger"}
	}
	return []string{fmt.Sprintf("the service ran too briefly to tell a leak from warm-up, and no size is safe for a leak. "+
		"Let it run for %.0f s or more, or check it with oomlab diagnose", needs)}
}

// youngDoubts warns if a flag that size leaves alone takes much of the chosen heap.
func youngDoubts(t Reading) []string {
	if 2*t.Generations.Young <= t.Heap {
		return nil
	}
	return []string{fmt.Sprintf("your flags fix the young generation at %s, and the heap must hold the live data beside it. "+
		"Without -Xmn, NewSize and MaxNewSize, a smaller container may do", jvm.Human(t.Generations.Young))}
}

// speedDoubts warns if the roomy trials differ so much that another of them, as the reference, would
// have put a point on the other side of the limit.
func (r Rules) speedDoubts(roomy []Reading, points []result.SizePoint) []string {
	shares := figures(roomy, func(t Reading) float64 { return t.GCFraction })
	low, high := slices.Min(shares), slices.Max(shares)
	isInDoubt := func(p result.SizePoint) bool {
		wasSearched := p.Role == result.HeapSearch || p.Role == result.Confirmation
		return wasSearched && p.Slowdown != nil && math.Abs(p.Slowdown.Fraction-r.MaxSlowdown) < high-low
	}
	if high-low <= steadyEnough*r.MaxSlowdown || !slices.ContainsFunc(points, isInDoubt) {
		return nil
	}
	return []string{fmt.Sprintf("GC took from %.1f%% to %.1f%% of the time in the roomy trials. Each slowdown is measured against them, "+
		"and some are near the limit, so another run may choose a container that is a step or two away", 100*low, 100*high)}
}
