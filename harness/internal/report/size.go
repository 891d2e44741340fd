package report

import (
	"cmp"
	"fmt"
	"slices"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/report/doc"
	"oomlab/harness/internal/result"
)

// sizeRow is a point of a size search, with its case.
type sizeRow struct {
	result.SizePoint
	c      result.Case
	chosen bool
}

// sizeView is a size search as its report shows it.
type sizeView struct {
	result.Size
	run  result.Run
	rows []sizeRow
}

func newSizeView(run result.Run) sizeView {
	v := sizeView{Size: *run.Size, run: run}
	if !passed(run) {
		v.Choice = nil
	}
	for _, p := range v.Points {
		i := slices.IndexFunc(run.Cases, func(c result.Case) bool { return c.Name == p.Case })
		if i >= 0 {
			v.rows = append(v.rows, sizeRow{p, run.Cases[i], v.Choice != nil && v.Choice.Case == p.Case})
		}
	}
	return v
}

func (v sizeView) where(matches func(sizeRow) bool) []sizeRow {
	return slices.DeleteFunc(slices.Clone(v.rows), func(r sizeRow) bool { return !matches(r) })
}

func (v sizeView) inRoles(roles ...result.Role) []sizeRow {
	return v.where(func(r sizeRow) bool { return slices.Contains(roles, r.Role) })
}

func (v sizeView) chosen() []sizeRow { return v.where(func(r sizeRow) bool { return r.chosen }) }

func sizeFinding(run result.Run) string {
	v := newSizeView(run)
	switch {
	case len(v.chosen()) > 0:
		r := v.chosen()[0]
		return fmt.Sprintf("use %s, with a heap of %s and a direct cap of %s", size(r.Container), size(r.Heap), size(r.Direct))
	case v.Refusal == result.Leaks:
		return "its memory keeps growing, so no size is safe"
	}
	return "no size can be recommended"
}

func sizeSections(run result.Run, o Options) []doc.Section {
	v := newSizeView(run)
	var shown []result.Case
	for _, r := range v.where(func(r sizeRow) bool { return r.chosen || r.Role == result.Today || r.Case == v.RefusedAt }) {
		if r.chosen {
			r.c.Name = "recommended"
		}
		shown = append(shown, r.c)
	}
	failures := doc.Section{Title: "How it fails", Rank: doc.Supporting}
	for _, p := range representatives(shown) {
		failures.Add(failure(p, p.of.Name))
	}
	// The other cases were meant to be too large or too small, so their warnings are no news.
	run.Cases = shown
	return slices.Concat(
		[]doc.Section{v.recommendation(), warningsSection(run), v.comparison(), v.trade(), v.directCaps()},
		curveSections(representatives(shown), o), []doc.Section{failures})
}

func (v sizeView) recommendation() doc.Section {
	s := doc.Section{Title: "Recommendation"}
	switch {
	case len(v.chosen()) > 0:
		r := v.chosen()[0]
		s.Add(doc.Code{Text: v.Choice.Paste, Paste: true})
		s.Add(doc.Paragraph{Text: joined(" ", v.saving(), v.margins(r), v.passedOver(), v.nextSmaller(r), v.collectorChange(r))})
		s.Add(doc.Paragraph{Label: "What this proves", Text: sentence(v.Choice.Proves)})
	case concluded(v.run):
		s.Add(doc.Paragraph{Label: "None", Text: v.refusal(), Tone: doc.Bad})
	default:
		s.Add(doc.Paragraph{Label: "None", Text: "the search did not finish, so these results are partial.", Tone: doc.Caution})
	}
	return s
}

func (v sizeView) saving() string {
	today, saving := entry(v.inRoles(result.Today), 0), v.Choice.Saving
	fault := within(" Today's settings are not safe: %s.", v.fault(today))
	if today.Fault == result.TooSlow {
		fault = " Today's settings are too slow."
	}
	switch {
	case saving > 0 && today.Container > 0:
		return fmt.Sprintf("That saves %s (%d%%) of today's %s.%s", size(saving), 100*saving/today.Container, size(today.Container), fault)
	case saving < 0:
		return fmt.Sprintf("That is %s more than today's %s.%s", size(-saving), size(today.Container), fault)
	}
	return "That is today's container." + fault
}

func (v sizeView) margins(r sizeRow) string {
	return fmt.Sprintf("In %s it left %s of the container free, and was %s slower than with room to spare.",
		plural(len(r.c.Trials), "fresh trial"), maybe(summary(r.c).Headroom, headroom), maybe(r.Slowdown, slowdownPercent))
}

// nextSmaller names the nearest heap that did not do, since the margin to it is not in the headroom.
func (v sizeView) nextSmaller(chosen sizeRow) string {
	smaller := v.where(func(r sizeRow) bool {
		forMemory := r.Fault == result.LittleHeadroom || r.Fault == result.OverBudget
		return (r.Role == result.HeapSearch || r.Role == result.Confirmation) && r.Fault != "" && !forMemory && r.Heap < chosen.Heap
	})
	if len(smaller) == 0 {
		return ""
	}
	r := slices.MaxFunc(smaller, func(a, b sizeRow) int { return cmp.Compare(a.Heap, b.Heap) })
	return fmt.Sprintf("A heap of %s in %s was too small: %s.", size(r.Heap), size(r.Container), v.fault(r))
}

// isPassedOver is true of a smaller container that kept the rules, but not the margins that the search adds to them.
func (v sizeView) isPassedOver(r sizeRow) bool {
	isSmaller := r.Container < entry(v.chosen(), 0).Container
	return isSmaller && r.Fault == "" && (r.Role == result.HeapSearch || r.Role == result.Confirmation)
}

func (v sizeView) passedOver() string {
	rows := v.where(v.isPassedOver)
	if len(rows) == 0 {
		return ""
	}
	r := slices.MaxFunc(rows, func(a, b sizeRow) int { return cmp.Compare(a.Container, b.Container) })
	return size(r.Container) + " kept the rules in its few trials, but it is so near a limit that later ones could break them."
}

func (v sizeView) collectorChange(chosen sizeRow) string {
	before, after := entry(entry(v.inRoles(result.Today), 0).c.Trials, 0).JVM, entry(chosen.c.Trials, 0).JVM
	if before == nil || after == nil || before.Collector == after.Collector {
		return ""
	}
	return fmt.Sprintf("In this container the JVM chooses the %s collector, where today it chooses %s.", after.Collector, before.Collector)
}

func (v sizeView) refusal() string {
	at := entry(v.where(func(r sizeRow) bool { return r.Case == v.RefusedAt }), 0)
	const diagnose = "Run oomlab diagnose on the same scenario to find out why."
	switch v.Refusal {
	case result.Leaks:
		return fmt.Sprintf("its memory was still growing in a container of %s (%s), so a larger one would only put the failure off. %s "+
			"If the growth ends by itself, as when a cache fills or a job has read its input, make the run longer or use --allow-growth.",
			size(at.Container), v.Leak, diagnose)
	case result.FailsInRoom:
		return fmt.Sprintf("it fails even with a heap of %s in a container of %s: %s. %s", size(at.Heap), size(at.Container), v.fault(at), diagnose)
	case result.NotConfirmed:
		next := "Make the load steadier, or allow more trials with --trials."
		if at.Fault == result.TooSlow {
			next = "Make the load steadier, or allow more with --max-slowdown."
		}
		return fmt.Sprintf("the last choice, a heap of %s in %s, failed its fresh trials (%s), and no trials were left for another. %s",
			size(at.Heap), size(at.Container), v.fault(at), next)
	}
	return "no container that this machine can test holds a heap that is large enough."
}

// fault says which rule a point breaks.
func (v sizeView) fault(r sizeRow) string {
	switch r.Fault {
	case result.DidNotComplete:
		var failures []string
		for _, n := range summary(r.c).Counts {
			if n.Outcome != evidence.Completed {
				failures = append(failures, string(n.Outcome))
			}
		}
		return joined(", ", failures...)
	case result.LoadCutShort:
		return "the load did not finish"
	case result.Thrashing:
		return "mostly in GC"
	case result.LittleHeadroom:
		return "too little headroom"
	case result.OverBudget:
		return jvm.Human(r.Excess) + " over budget"
	case result.TooSlow:
		return "too slow"
	}
	return string(r.Fault)
}

func slowdownPercent(s result.Slowdown) string { return decimal(100*s.Fraction, 1) + "%" }

// table shows some points under a first column that names them.
func (v sizeView) table(rows []sizeRow, first ...column[sizeRow]) doc.Table {
	verdict := column[sizeRow]{doc.Column{Title: "result", Prose: true}, func(r sizeRow) doc.Cell {
		switch {
		case r.chosen:
			return doc.Cell{Text: "recommended", Tone: doc.Good}
		case r.Fault != "":
			return doc.Cell{Text: v.fault(r), Tone: doc.Bad}
		case r.Role == result.Roomy:
			return doc.Cell{Text: "the roomy run"}
		case v.isPassedOver(r):
			return doc.Cell{Text: "too near a limit", Tone: doc.Caution}
		}
		return doc.Cell{Text: "ok", Tone: doc.Good}
	}}
	return tabulate(rows, append(first,
		figure("container", func(r sizeRow) string { return size(r.Container) }),
		figure("heap", func(r sizeRow) string { return size(r.Heap) }),
		figure("direct cap", func(r sizeRow) string { return size(r.Direct) }),
		figure("trials", func(r sizeRow) string { return tally(int64(len(r.c.Trials))) }),
		figure("headroom", func(r sizeRow) string { return maybe(summary(r.c).Headroom, headroom) }),
		figure("full GCs", func(r sizeRow) string { return maybe(summary(r.c).Full, medianCount) }),
		figure("slowdown", func(r sizeRow) string {
			if r.Slowdown != nil && r.Slowdown.ByTime {
				return slowdownPercent(*r.Slowdown) + "*"
			}
			return maybe(r.Slowdown, slowdownPercent)
		}),
		verdict)...)
}

func (v sizeView) comparison() doc.Section {
	s := doc.Section{Title: "Beside today's settings and two formulas"}
	formulas := v.inRoles(result.PercentFormula, result.PaketoFormula)
	if len(formulas) == 0 {
		s.Title = "Today's settings"
	}
	names := map[result.Role]string{result.Today: "today", result.PercentFormula: "75% heap", result.PaketoFormula: "Paketo"}
	name := word("from", func(r sizeRow) string { return cmp.Or(names[r.Role], "oomlab") })
	s.Add(v.table(slices.Concat(v.chosen(), v.inRoles(result.Today), formulas), name))
	if len(formulas) == 0 {
		return s
	}
	note := "The formulas derive the heap from today's container. Paketo's keeps " + size(v.PaketoReserves) + " outside the heap."
	today, paketo := entry(v.inRoles(result.Today), 0), entry(v.inRoles(result.PaketoFormula), 0)
	if today.Container <= v.PaketoReserves {
		note += " It would refuse to start in " + size(today.Container) + "."
	}
	if paketo.Container > today.Container {
		note += " So it was run in the container that it needs for the recommended heap."
	}
	s.Add(doc.Paragraph{Text: note, Tone: doc.Quiet})
	return s
}

func (v sizeView) trade() doc.Section {
	rows := v.inRoles(result.HeapSearch, result.Confirmation, result.Roomy)
	slices.SortStableFunc(rows, func(a, b sizeRow) int {
		return cmp.Or(cmp.Compare(a.Container, b.Container), cmp.Compare(a.Heap, b.Heap))
	})
	s := doc.Section{Title: "Container against slowdown"}
	if len(rows) == 0 {
		return s
	}
	note := fmt.Sprintf("A size must leave %s%% free, hold a full heap and a full direct cap beside the rest, and be at most %s%% slower than the roomy run. "+
		"The slowdown follows from GC's share of the time, which other work on the machine hardly changes.",
		decimal(100*v.MinHeadroom, 2), decimal(100*v.MaxSlowdown, 2))
	if slices.ContainsFunc(v.rows, func(r sizeRow) bool { return r.Slowdown != nil && r.Slowdown.ByTime }) {
		note += " A * marks one that was read from the clock, because the times were clearly apart."
	}
	facts := doc.Facts{}.With("Measured", maybe(v.Needs, describeNeeds)).With("Search", plural(v.TrialsRun, "trial"))
	s.Add(v.table(rows), v.tradeChart(rows), facts, doc.Paragraph{Text: note, Tone: doc.Quiet})
	return s
}

func describeNeeds(n result.Needs) string {
	return joined(", ", within("live heap %s", size(n.LiveHeap)), "direct buffers up to "+jvm.Human(n.PeakDirect), "the rest "+jvm.Human(n.Rest))
}

func (v sizeView) directCaps() doc.Section {
	rows := v.inRoles(result.DirectSearch)
	slices.SortStableFunc(rows, func(a, b sizeRow) int { return cmp.Compare(a.Direct, b.Direct) })
	s := doc.Section{Title: "Direct caps that were tried first", Rank: doc.Supporting}
	s.Add(v.table(rows))
	return s
}
