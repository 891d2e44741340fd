package report

import (
	"testing"

	"oomlab/harness/internal/result"
)

func TestAChangeThatRoundsToNothingHasNoSign(t *testing.T) {
	for to, want := range map[float64]string{1.5: "-0.50 s", 1.999: "0.00 s", 2: "0.00 s", 2.01: "+0.01 s"} {
		got := change(result.Difference{Figure: result.WorkFigure, From: result.Spread{Median: 2}, To: result.Spread{Median: to}})
		if got != want {
			t.Errorf("from 2 to %g: got %q, want %q", to, got, want)
		}
	}
}
