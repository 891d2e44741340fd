package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/report/doc"
	"oomlab/harness/internal/result"
)

var (
	figureNames = map[result.Figure]string{result.PeakFigure: "peak", result.WorkFigure: "time of the work", result.GCFigure: "GC time", "gc": "GC tables", "native": "C heap"}
	shiftNames  = map[result.Shift]string{result.WithinNoise: "within the noise", result.TooFewTrials: "too few trials to tell"}
)

func comparisonSection(run result.Run) doc.Section {
	s := doc.Section{Title: "Compared by region", Rank: doc.Supporting}
	for _, c := range run.Comparisons {
		s.Add(tabulate(c.Figures,
			word("figure", func(d result.Difference) string {
				return cmp.Or(figureNames[d.Figure], strings.ReplaceAll(string(d.Figure), "_", " "))
			}),
			figure(c.From, func(d result.Difference) string { return withRange(d.Figure, d.From) }),
			figure(c.To, func(d result.Difference) string { return withRange(d.Figure, d.To) }),
			figure("change", change),
			word("reading", func(d result.Difference) string { return cmp.Or(shiftNames[d.Shift], string(d.Shift)) }),
		))
	}
	if len(s.Blocks) > 0 {
		s.Add(doc.Paragraph{Text: "These are medians of the completed trials, with their ranges. Regions are resident memory at the peak.", Tone: doc.Quiet})
	}
	return s
}

func inUnit(f result.Figure, value float64) string {
	if f == result.WorkFigure || f == result.GCFigure {
		return fmt.Sprintf("%.2f s", value)
	}
	return fmt.Sprintf("%.0f MiB", value/float64(jvm.MiB))
}

func withRange(f result.Figure, s result.Spread) string {
	low, _, _ := strings.Cut(inUnit(f, s.Min), " ")
	high, _, _ := strings.Cut(inUnit(f, s.Max), " ")
	if low == high {
		return inUnit(f, s.Median)
	}
	return fmt.Sprintf("%s (%s-%s)", inUnit(f, s.Median), low, high)
}

func change(d result.Difference) string {
	amount := inUnit(d.Figure, math.Abs(d.To.Median-d.From.Median))
	switch {
	case amount == inUnit(d.Figure, 0):
		return amount
	case d.To.Median < d.From.Median:
		return "-" + amount
	}
	return "+" + amount
}
