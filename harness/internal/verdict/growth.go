package verdict

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/result"
)

// timeNoise is the growth in seconds that no threshold counts: a fraction of almost nothing is not a regression.
const timeNoise = 0.05

// growth compares the two sides' medians of a figure.
type growth struct {
	id, name string
	limit    *float64
	isTime   bool // so other work on the machine changes it
	figure   func(result.Trial) *float64
	format   func(float64) string
}

func (g *gating) growths() {
	seconds := func(s float64) string { return fmt.Sprintf("%.2f s", s) }
	bytes := func(b float64) string { return jvm.Human(int64(b)) }
	time := "run time"
	if slices.ContainsFunc(g.Candidate.Trials, func(t result.Trial) bool { return t.Load != nil }) {
		time = "load time"
	}
	for _, rule := range []growth{
		{"rss-growth", "peak RSS", g.Limits.RSSGrowth, false, peakRSS, bytes},
		{"time-growth", time, g.Limits.TimeGrowth, true, WorkSeconds, seconds},
		{"gc-growth", "GC time", g.Limits.GCGrowth, true, func(t result.Trial) *float64 { return t.GCSeconds }, seconds},
	} {
		if rule.limit != nil {
			g.growth(rule)
		}
	}
}

func peakRSS(t result.Trial) *float64 {
	if t.PeakRSS == 0 {
		return nil
	}
	return new(float64(t.PeakRSS))
}

func (g *gating) growth(rule growth) {
	before, after := Spread(g.Baseline.Trials, rule.figure), Spread(g.Candidate.Trials, rule.figure)
	switch {
	case after == nil, before == nil && count(g.Baseline.Trials, evidence.Completed) > 0:
		g.cannotTell(fmt.Errorf("a threshold is set on %s, which was not measured: it needs the probe", rule.name))
		return
	case before == nil:
		g.add(rule.id, true, rule.name+" was not compared: no baseline trial completed")
		return
	}
	rise := after.Median - before.Median
	detail := fmt.Sprintf("median %s went from %s to %s", rule.name, rule.format(before.Median), rule.format(after.Median))
	if before.Median > 0 {
		detail += fmt.Sprintf(" (%+.1f%%)", 100*rise/before.Median)
	}
	detail += ", and may grow by " + Percent(*rule.limit)
	holds := rise <= *rule.limit*before.Median || rule.isTime && rise <= timeNoise
	if !holds && rule.isTime && !clearlyHigher(values(g.Baseline.Trials, rule.figure), values(g.Candidate.Trials, rule.figure)) {
		g.cannotTell(fmt.Errorf("%s. But the times of the two sides overlap, so that may be chance: give more --trials, or use a quieter machine", detail))
		return
	}
	g.add(rule.id, holds, detail)
}

// slope holds the candidate's growth after warm-up to a limit. Most of its trials must agree:
// a leak shows in every one, but malloc's free lists fill at a different time in each.
func (g *gating) slope() {
	if g.Limits.RSSSlope == nil {
		return
	}
	limit, completed := *g.Limits.RSSSlope, count(g.Candidate.Trials, evidence.Completed)
	var judged []result.Trial
	var needs, resolution float64
	for _, t := range g.Candidate.Trials {
		switch {
		case t.Outcome != evidence.Completed || t.Growth == nil:
		case t.Growth.Verdict == result.TooShort:
			needs = max(needs, t.Growth.NeedsSeconds)
		default:
			judged = append(judged, t)
			resolution = max(resolution, t.Growth.Resolution)
		}
	}
	if 2*len(judged) <= completed {
		g.cannotTell(errors.New("a threshold is set on growth, and the run is too short to tell a leak from warm-up: " + longer(needs)))
		return
	}
	perMinute := func(rate float64) string { return jvm.Human(int64(60*rate)) + " a minute" }
	over := len(slices.DeleteFunc(values(judged, growthRate), func(rate float64) bool { return rate <= limit }))
	if 2*max(over, len(judged)-over) <= completed {
		g.cannotTell(fmt.Errorf("memory rose faster than %s in only %d of %d trials, so that may be the end of its warm-up: %s",
			perMinute(limit), over, completed, longer(needs)))
		return
	}
	rate := Spread(judged, growthRate).Median
	if rate == 0 {
		g.add("rss-slope", true, "after warm-up memory is steady, and may rise by "+perMinute(limit))
		if resolution > limit {
			g.warn(fmt.Sprintf("a run this short shows only growth faster than %s: make it longer to check the limit of %s", perMinute(resolution), perMinute(limit)))
		}
		return
	}
	detail := fmt.Sprintf("after warm-up memory rises by %s, and may rise by %s", perMinute(rate), perMinute(limit))
	left := float64(g.Candidate.Plan.Container - g.Candidate.Summary.Peak())
	if left > 0 {
		detail += "; at that rate it reaches the limit in " + strings.ToLower(units.HumanDuration(time.Duration(min(left/rate, 1e9))*time.Second))
	}
	g.add("rss-slope", rate <= limit, detail)
}

func growthRate(t result.Trial) *float64 {
	if t.Growth.Verdict != result.Growing {
		return new(0.0)
	}
	return &t.Growth.BytesPerSecond
}

func longer(seconds float64) string {
	if seconds == 0 {
		return "make it last longer, or state its warm_up"
	}
	return fmt.Sprintf("make it last %.0f s or more, or state its warm_up", math.Ceil(seconds))
}
