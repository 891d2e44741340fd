package size

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"oomlab/harness/internal/advice"
	"oomlab/harness/internal/result"
)

// leastNoise is the ratio by which two times must differ on even the quietest machine.
const leastNoise = 1.02

// Rules say what a point must do to be recommended.
type Rules struct{ MinHeadroom, MaxSlowdown float64 }

// Fault is the first rule that a point's trials break, or "" if they break none.
func (r Rules) Fault(trials, roomy []Reading) result.SizeFault {
	fault := workFault(trials, roomy)
	switch {
	case fault != "":
		return fault
	case slices.ContainsFunc(trials, r.lacksHeadroom):
		return result.LittleHeadroom
	case excess(trials) > 0:
		return result.OverBudget
	case len(roomy) > 0 && Slowdown(trials, roomy).Fraction > r.MaxSlowdown:
		return result.TooSlow
	}
	return ""
}

// workFault says why the trials did not get their work done.
func workFault(trials, roomy []Reading) result.SizeFault {
	cutShort := func(t Reading) bool { return t.CutShort }
	switch {
	case slices.ContainsFunc(trials, func(t Reading) bool { return !t.completed() }):
		return result.DidNotComplete
	case slices.ContainsFunc(trials, cutShort) && !slices.ContainsFunc(roomy, cutShort):
		return result.LoadCutShort
	case mostly(trials, func(t Reading) bool { return t.Thrashes }):
		return result.Thrashing
	}
	return ""
}

func (r Rules) lacksHeadroom(t Reading) bool {
	return !result.HasHeadroom(1-float64(t.Peak)/float64(t.Container), r.MinHeadroom)
}

// excess is by how much a full heap, full direct buffers and the rest would exceed the container.
func excess(trials []Reading) int64 {
	var most int64
	for _, t := range trials {
		most = max(most, t.counted(t.Heap)+t.Direct+t.Rest-t.Container)
	}
	return most
}

// Advisable reports whether a point obeys the sizing rule, so that resolve accepts it.
func (p Point) Advisable() bool { return p.Heap <= advice.HeapFor(p.Container, p.Direct) }

// Slowdown compares a point's completed trials with the roomy ones.
//
// Other work on the machine stretches a pause and the work around it alike, so GC's share of the
// time is far steadier than the time. The clock sees costs that are not pauses, but it counts only
// where it is clear of the noise, with roomy trials both before and after. And it counts only
// against a point: a machine that has just become idle must not excuse a heap that is too small.
func Slowdown(trials, roomy []Reading) result.Slowdown {
	byGC := slowdownByGC(trials, roomy)
	byTime := median(trials, seconds)/median(roomy, seconds) - 1
	isChecked := len(trials) > 1 && roomy[len(roomy)-1].Order > trials[0].Order
	if isChecked && clearlySlower(trials, roomy) && byTime > byGC {
		return result.Slowdown{Fraction: byTime, ByTime: true}
	}
	return result.Slowdown{Fraction: byGC}
}

// slowdownByGC is what the added pauses would cost if the work between them took the same time.
func slowdownByGC(trials, roomy []Reading) float64 {
	gc := func(t Reading) float64 { return t.GCFraction }
	working := max(1-median(trials, gc), 0.01)
	return max((1-median(roomy, gc))/working-1, 0)
}

// clearlySlower asks for a gap between the two ranges of times that is twice as wide as the roomy range.
func clearlySlower(trials, roomy []Reading) bool {
	own, base := figures(trials, seconds), figures(roomy, seconds)
	if len(base) < 2 || slices.Min(base) <= 0 || !hadOwnCores(trials) {
		return false
	}
	noise := max(slices.Max(base)/slices.Min(base), leastNoise)
	return slices.Min(own) > slices.Max(base)*noise*noise
}

func hadOwnCores(trials []Reading) bool {
	return !slices.ContainsFunc(trials, func(t Reading) bool { return t.SharedCores })
}

func seconds(t Reading) float64 { return t.Seconds }

func figures(trials []Reading, figure func(Reading) float64) []float64 {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = figure(t)
	}
	return values
}

func median(trials []Reading, figure func(Reading) float64) float64 {
	values := slices.Sorted(slices.Values(figures(trials, figure)))
	n := len(values)
	return (values[(n-1)/2] + values[n/2]) / 2
}

func deviation(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	return stat.StdDev(values, nil)
}

// mostly reports whether more than half of the trials match.
func mostly(trials []Reading, matches func(Reading) bool) bool {
	return 2*len(only(trials, matches)) > len(trials)
}

func only(trials []Reading, matches func(Reading) bool) []Reading {
	return slices.DeleteFunc(slices.Clone(trials), func(t Reading) bool { return !matches(t) })
}
