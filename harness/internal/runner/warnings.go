package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

// placeWarnings say how the places in which the trials ran could mislead.
// They follow from the stored trials, so a resumed run has them too.
func placeWarnings(cases []result.Case) []string {
	var trials []result.Trial
	for _, c := range cases {
		trials = append(trials, c.Trials...)
	}
	warnings := []string{sharedCores(trials), unlikeNodes(cases), retaken(cases), leftFiles(trials)}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

func sharedCores(trials []result.Trial) string {
	most := 0
	for _, t := range trials {
		most = max(most, t.SharedWith)
	}
	if most == 0 {
		return ""
	}
	return fmt.Sprintf("up to %d trials shared this machine (--parallel), so their times are noisy. So is what follows from time: "+
		"GC cost, rates of growth, and the work that a service does within its duration", most+1)
}

// leftFiles notices a program that runs only once in its folder, as Hadoop's jobs do when their output exists.
func leftFiles(trials []result.Trial) string {
	ran := func(t result.Trial) bool { return t.Outcome != evidence.Crashed }
	if len(trials) < 3 || trials[0].Node != nil || !ran(trials[0]) || slices.ContainsFunc(trials[1:], ran) {
		return ""
	}
	return "every trial after the first crashed. Trials share the working folder, so a file that the first one left may be the cause. " +
		"Let the command remove its output as it starts"
}

// nodeKind is a set of like nodes, and the cases that had a trial there, once for each trial.
type nodeKind struct {
	evidence.Node
	cases []string
}

func unlikeNodes(cases []result.Case) string {
	var kinds []nodeKind
	for _, c := range cases {
		for _, t := range c.Trials {
			if t.Node == nil {
				continue
			}
			i := slices.IndexFunc(kinds, func(k nodeKind) bool { return k.Like(*t.Node) })
			if i < 0 {
				i, kinds = len(kinds), append(kinds, nodeKind{Node: *t.Node})
			}
			kinds[i].cases = append(kinds[i].cases, c.Name)
		}
	}
	if len(kinds) < 2 {
		return ""
	}
	var parts []string
	for _, k := range kinds {
		parts = append(parts, fmt.Sprintf("%s on nodes like %s (%s)", k.counts(len(cases) == 2), k.Name, k.Kind()))
	}
	return "times from unlike nodes are compared, so a difference may come from the node. Choose one kind with a node selector. Trials: " +
		strings.Join(parts, "; ")
}

// counts names the cases only if they are the two sides of a comparison.
func (k nodeKind) counts(byCase bool) string {
	if !byCase {
		return fmt.Sprint(len(k.cases))
	}
	first := k.cases[0]
	others := slices.DeleteFunc(slices.Clone(k.cases), func(name string) bool { return name == first })
	text := fmt.Sprintf("%d of %s", len(k.cases)-len(others), first)
	if len(others) > 0 {
		text += fmt.Sprintf(" and %d of %s", len(others), others[0])
	}
	return text
}

func retaken(cases []result.Case) string {
	n, first := 0, ""
	for _, c := range cases {
		for _, retake := range c.Retaken {
			n, first = n+1, cmp.Or(first, retake.Reason)
		}
	}
	switch n {
	case 0:
		return ""
	case 1:
		return "the cluster took 1 trial away, which has no outcome and was run again: " + first
	}
	return fmt.Sprintf("the cluster took %d trials away, which have no outcome and were run again. The first: %s", n, first)
}
