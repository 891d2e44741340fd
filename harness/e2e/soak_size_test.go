//go:build soak

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/size"
)

// TestSoakSize checks what size promises. Its parts are snappy, spring and kafka.
func TestSoakSize(t *testing.T) {
	for _, name := range []string{"snappy", "spring", "kafka"} {
		t.Run(name, func(t *testing.T) {
			s := &sizeSoak{user: newUser(t, "process"), scenario: name, leastHeap: math.MaxInt64}
			if name != "snappy" {
				s.user = newUser(t, "docker")
				examples, err := filepath.Abs("../../scenarios/examples")
				must(t, err)
				s.tool("make", "-C", examples, name, "OOMLAB="+binary())
				s.scenario = filepath.Join(examples, name, "oomlab.yaml")
			}
			var choices []size.Point
			for range 3 {
				choices = append(choices, s.size())
			}
			slices.SortFunc(choices, func(a, b size.Point) int { return int(a.Container - b.Container) })
			smallest, largest := choices[0], choices[2]
			below := size.Steps(largest.Container - 1)
			if smallest.Container < below[len(below)-1] {
				t.Errorf("the three runs are more than one step apart")
			}
			// The smallest choice is the likeliest to fail, and the largest is the furthest from the grid.
			s.passesFreshTrials(smallest)
			best := s.smallestInGrid(smallest.Container)
			t.Logf("the grid's smallest container is %d MiB", best/mib)
			if 10*largest.Container > 11*best {
				t.Errorf("%d MiB is over 10%% more than that", largest.Container/mib)
			}
		})
	}
}

// sizeSoak gathers what the trials of one workload have shown.
type sizeSoak struct {
	*user
	scenario  string
	rules     size.Rules
	setsXms   bool
	roomy     []size.Reading
	leastRest int64
	leastHeap int64
	tooSmall  []size.Point // for their heap: any point with no more heap and no more direct memory is too
	tooLarge  []size.Point // for their container
	capFailed int64
}

func (s *sizeSoak) size() (choice size.Point) {
	started := time.Now()
	run := s.oomlab(0, "size", s.scenario).run()
	s.t.Logf("size took %d trials and %s:\n%s", run.Size.TrialsRun, time.Since(started).Round(time.Second), s.oomlab(0, "report").stdout.String())
	if run.Size.TrialsRun > 25 {
		s.t.Errorf("that is over 25 trials")
	}
	s.rules = size.Rules{MinHeadroom: run.Size.MinHeadroom, MaxSlowdown: run.Size.MaxSlowdown}
	_, s.setsXms = run.Recommended["Xms"]
	for _, p := range run.Size.Points {
		readings := s.readings(run.Cases[slices.IndexFunc(run.Cases, func(c result.Case) bool { return c.Name == p.Case })])
		if p.Role == result.Roomy && p.Fault == "" {
			s.roomy = append(s.roomy, readings...)
		}
		if p.Case == run.Size.Choice.Case {
			choice = size.Point{Container: p.Container, Heap: p.Heap, Direct: p.Direct}
			// The runs measure the live heap a little differently. The grid gets the lowest floor.
			floor := readings[0].Generations.LeastHeap(run.Size.Needs.LiveHeap)
			s.leastHeap = min(floor, s.leastHeap)
		}
	}
	return choice
}

func (s *sizeSoak) readings(c result.Case) (readings []size.Reading) {
	for _, t := range c.Trials {
		r := size.Read(c.Plan, t)
		if r.Outcome == evidence.Completed && (s.leastRest == 0 || r.Rest < s.leastRest) {
			s.leastRest = r.Rest
		}
		readings = append(readings, r)
	}
	return readings
}

// try runs a point as a user would, with oomlab run.
func (s *sizeSoak) try(p size.Point, trials int) []size.Reading {
	set := func(key string, bytes int64) string { return fmt.Sprintf("--set=%s=%dm", key, bytes/mib) }
	args := []string{"run", s.scenario, "--case", "default", "--trials", strconv.Itoa(trials),
		set("memory", p.Container), set("Xmx", p.Heap), set("MaxDirectMemorySize", p.Direct)}
	if s.setsXms {
		args = append(args, set("Xms", p.Heap))
	}
	session := s.start(args...)
	<-session.ended
	readings := s.readings(session.run().Cases[0])
	if len(readings) != trials {
		s.t.Fatalf("got %d trials\n%s", len(readings), session)
	}
	return readings
}

func (s *sizeSoak) passesFreshTrials(p size.Point) {
	readings := s.try(p, 20)
	passed, peak := 0, int64(0)
	for _, r := range readings {
		if s.rules.Fault([]size.Reading{r}, nil) == "" {
			passed++
		}
		peak = max(peak, r.Peak)
	}
	s.t.Logf("%s: %d of 20 fresh trials completed within the headroom and the budget; the highest peak was %d MiB, and the slowdown %.1f%%",
		inMiB(p), passed, peak/mib, 100*size.Slowdown(readings, s.roomy).Fraction)
	fault := s.rules.Fault(readings, s.roomy)
	if fault != "" {
		s.t.Errorf("the fresh trials break a rule: %s", fault)
	}
}

// smallestInGrid goes down from a container that passed, until no point passes in one.
func (s *sizeSoak) smallestInGrid(best int64) int64 {
	for _, container := range slices.Backward(size.Steps(best - 1)) {
		if !s.anyPointPasses(container) {
			break
		}
		best = container
	}
	return best
}

// anyPointPasses halves the heaps of each cap, since a failure decides all on one side of it.
func (s *sizeSoak) anyPointPasses(container int64) bool {
	for _, direct := range []int64{128, 96, 64, 56, 48, 40, 32, 24, 16} {
		var open []size.Point
		for heap := int64(8 * mib); heap < container; heap += 8 * mib {
			open = append(open, size.Point{Container: container, Heap: heap, Direct: direct * mib})
		}
		for {
			open = slices.DeleteFunc(open, s.cannotPass)
			if len(open) == 0 {
				break
			}
			// Much of the range is heaps that are far too small, and those are slow to fail.
			i := 3 * len(open) / 4
			if s.passes(open[i]) {
				return true
			}
			open = slices.Delete(open, i, i+1)
		}
	}
	return false
}

// cannotPass spares the points that the rules or an earlier failure have already decided.
func (s *sizeSoak) cannotPass(p size.Point) bool {
	isSmaller := func(failed size.Point) bool { return p.Heap <= failed.Heap && p.Direct <= failed.Direct }
	isLarger := func(failed size.Point) bool {
		return p.Container <= failed.Container && p.Heap >= failed.Heap && p.Direct >= failed.Direct
	}
	breaksRule := !p.Advisable() || p.Heap < s.leastHeap || p.Heap+p.Direct+s.leastRest > p.Container
	return breaksRule || p.Direct <= s.capFailed || slices.ContainsFunc(s.tooSmall, isSmaller) || slices.ContainsFunc(s.tooLarge, isLarger)
}

// passes asks for as many trials as size does, and stops once the answer is plain.
func (s *sizeSoak) passes(p size.Point) bool {
	var readings []size.Reading
	var fault result.SizeFault
	var slowdown float64
	for len(readings) < size.DefaultConfirm {
		readings = append(readings, s.try(p, 1)...)
		fault, slowdown = s.rules.Fault(readings, s.roomy), size.Slowdown(readings, s.roomy).Fraction
		mayRecover := fault == result.TooSlow && len(readings) < 3 && slowdown < 2*s.rules.MaxSlowdown
		if fault != "" && !mayRecover {
			break
		}
	}
	last := readings[len(readings)-1].Outcome
	s.t.Logf("grid: %s, %d trials: %s, slowdown %.1f%%, fault %q", inMiB(p), len(readings), last, 100*slowdown, fault)
	if last.Killed() || fault == result.LittleHeadroom || fault == result.OverBudget {
		s.tooLarge = append(s.tooLarge, p)
	}
	switch {
	case last == evidence.DirectOOM:
		s.capFailed = p.Direct
	case last.Killed():
	case last != evidence.Completed, fault == result.Thrashing, slowdown > s.rules.MaxSlowdown && (len(readings) >= 3 || slowdown >= 2*s.rules.MaxSlowdown):
		s.tooSmall = append(s.tooSmall, p)
	}
	return fault == ""
}

func inMiB(p size.Point) string {
	return fmt.Sprintf("container %d, heap %d, direct %d MiB", p.Container/mib, p.Heap/mib, p.Direct/mib)
}
