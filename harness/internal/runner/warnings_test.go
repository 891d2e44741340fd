package runner

import (
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

func TestAProgramThatRunsOnlyOnceIsNoticed(t *testing.T) {
	const done, killed, crashed = evidence.Completed, evidence.PmemKill, evidence.Crashed
	for name, test := range map[string]struct {
		sides [][]evidence.Outcome
		warns bool
	}{
		"both sides, after the first": {[][]evidence.Outcome{{done, crashed}, {crashed, crashed}}, true},
		"the looks after a kill":      {[][]evidence.Outcome{{killed}, {crashed}, {crashed}}, true},
		"only the candidate":          {[][]evidence.Outcome{{done, done}, {crashed, crashed}}, false},
		"one trial a side":            {[][]evidence.Outcome{{done}, {crashed}}, false},
		"from the start":              {[][]evidence.Outcome{{crashed, crashed, crashed}}, false},
	} {
		cases := make([]result.Case, len(test.sides))
		for i, outcomes := range test.sides {
			for _, outcome := range outcomes {
				cases[i].Trials = append(cases[i].Trials, result.Trial{Outcome: outcome})
			}
		}
		got := placeWarnings(cases)
		if (len(got) > 0) != test.warns {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
