package size

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/launch"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/runner"
	"oomlab/harness/internal/verdict"
)

// A heap that is far too small can collect for minutes. Such a trial ends once it has taken this long.
const (
	patienceFactor = 6 // times the slowest roomy trial
	patienceExtra  = 30 * time.Second
)

var errNoProbe = errors.New("no JVM reported its heap, and size cannot work without that: " +
	"the workload must start a HotSpot JVM that can load the probe")

// sizer is a search under way. It turns points into cases, and trials into readings.
type sizer struct {
	*runner.Runner
	*Size
	summary  *result.Size
	search   *search
	points   []*tried
	batch    *runner.Batch // the trials that are asked for ahead of the search
	readings int
	jvm      result.JVM // as today's settings started it
}

// tried is a point and the trials that this run has asked of it. Its case may hold more, from before an interruption.
type tried struct {
	role     result.Role
	point    Point
	c        *runner.Case
	readings []Reading
}

// Run searches, and recommends a container if fresh trials confirm it.
func (s *Size) Run(ctx context.Context, r *runner.Runner) error {
	today, err := r.Preparer.Inspect(ctx, s.today)
	if err != nil {
		return err
	}
	s.today = today
	rules := s.rules()
	r.Run.Size = &result.Size{MinHeadroom: rules.MinHeadroom, MaxSlowdown: rules.MaxSlowdown}
	z := &sizer{Runner: r, Size: s, summary: r.Run.Size}
	z.search = &search{
		problem: problem{
			Rules: rules, steps: s.steps(r.Run.Environment.Memory), leastHeap: today.Plan.LeastHeap(),
			trials: s.mostTrials() - 1 - formulaTrials, confirm: s.Confirm, allowGrowth: s.AllowGrowth,
		},
		bench: func(role result.Role, p Point) (Reading, error) { return z.try(ctx, role, p) },
	}
	z.batch = r.Start(ctx, nil, nil)
	defer z.close()
	z.tidy()
	r.Planned = s.mostTrials()
	r.Say("plan: run today's settings, measure with room to spare, search, confirm, and run two formulas: at most %d trials", r.Planned)
	if err := z.runToday(ctx); err != nil {
		return err
	}
	a, err := z.search.solve()
	z.tidy()
	if err != nil {
		return err
	}
	if a.refusal != "" {
		z.refuse(a)
		return nil
	}
	if err := z.runFormulas(ctx, a.point); err != nil {
		return err
	}
	z.recommend(z.find(a.role, a.point))
	return nil
}

// runToday learns where the flags go and how large the workload roughly is, whether or not the trial completes.
func (z *sizer) runToday(ctx context.Context) error {
	today, err := z.try(ctx, result.Today, Point{})
	if err != nil {
		return err
	}
	c := z.points[0].c
	z.jvm = orZero(c.Trials[0].JVM)
	if z.jvm.Arguments == nil {
		z.jvm.Arguments = c.Job.Wanted
	}
	if today.Heap == 0 || today.Heap > today.Container {
		today.Heap = today.Container
	}
	z.search.today = today
	return nil
}

// runFormulas runs what two common formulas make of today's container.
func (z *sizer) runFormulas(ctx context.Context, choice Point) error {
	z.Planned = z.TrialsRun() + formulaTrials
	today := z.search.today.Point
	formula := z.paketo()
	z.summary.PaketoReserves = formula.reserves()
	// Where it would refuse to start or leave less heap than was chosen, it gets the container that it needs for that heap.
	i, _ := slices.BinarySearch(z.search.steps, formula.reserves()+choice.Heap)
	container := max(today.Container, z.search.steps[min(i, len(z.search.steps)-1)])
	formulas := []tried{{role: result.PercentFormula, point: threeQuarters(today)}}
	if container > formula.reserves() {
		formulas = append(formulas, tried{role: result.PaketoFormula, point: formula.in(container)})
	}
	var queue []*runner.Case
	for _, f := range formulas {
		t, err := z.open(ctx, f.role, f.point)
		if err != nil {
			return err
		}
		if len(t.c.Trials) == 0 {
			queue = append(queue, t.c)
		}
	}
	z.ask(ctx, queue)
	for _, f := range formulas {
		_, err := z.try(ctx, f.role, f.point)
		if err != nil {
			return err
		}
	}
	return nil
}

func (z *sizer) paketo() paketo {
	return newPaketo(z.jvm.Arguments, orZero(z.roomyCase().Trials[0].AtPeak).Metaspace)
}

func (z *sizer) roomyCase() *runner.Case { return z.find(result.Roomy, z.search.roomy[0].Point).c }

func (z *sizer) find(role result.Role, p Point) *tried {
	i := slices.IndexFunc(z.points, func(t *tried) bool { return t.role == role && t.point == p })
	if i < 0 {
		return nil
	}
	return z.points[i]
}

// open gives a point its case, the first time that it is needed.
func (z *sizer) open(ctx context.Context, role result.Role, p Point) (*tried, error) {
	t := z.find(role, p)
	if t != nil {
		return t, nil
	}
	c, err := z.prepare(ctx, role, p)
	if err != nil {
		return nil, err
	}
	t = &tried{role: role, point: p, c: c}
	z.points = append(z.points, t)
	return t, nil
}

// ask replaces the trials that were asked for ahead.
func (z *sizer) ask(ctx context.Context, queue []*runner.Case) {
	z.batch.Close()
	z.batch = z.Start(ctx, queue, func(c *runner.Case, trial *result.Trial, ev evidence.Trial) error {
		i := slices.IndexFunc(z.points, func(t *tried) bool { return t.c == c })
		return z.points[i].check(c.Plan, *trial, ev)
	})
}

func (z *sizer) close() {
	z.batch.Close()
	z.tidy()
}

// ahead is how many trials of a point the search will want if all goes well.
func (z *sizer) ahead(t *tried) int {
	switch t.role {
	case result.Roomy:
		return max(roomyTrials-len(t.readings), 1)
	case result.Confirmation:
		return z.Confirm - len(t.readings)%z.Confirm
	default:
		return 1
	}
}

// try gives the next reading of a point: a stored one if the run was resumed, or else a new one.
func (z *sizer) try(ctx context.Context, role result.Role, p Point) (Reading, error) {
	t, err := z.open(ctx, role, p)
	if err != nil {
		return Reading{}, err
	}
	n := len(t.readings)
	if len(t.c.Trials) == n {
		if z.batch.Upcoming() != t.c {
			z.ask(ctx, slices.Repeat([]*runner.Case{t.c}, z.ahead(t)))
		}
		_, err = z.batch.Next()
	}
	if err != nil {
		return Reading{}, err
	}
	z.readings++
	reading := Read(t.c.Plan, t.c.Trials[n])
	reading.Order = z.readings
	t.readings = append(t.readings, reading)
	z.tidy()
	return reading, nil
}

func (z *sizer) prepare(ctx context.Context, role result.Role, p Point) (*runner.Case, error) {
	config, err := z.with(z.settings(role, p)...)
	if err != nil {
		return nil, err
	}
	config.Name = caseName(role, p)
	c := z.Find(func(c *runner.Case) bool { return c.Name == config.Name })
	if err := z.Prepare(ctx, c, config); err != nil {
		return nil, err
	}
	// The other points are timed against the roomy one. The search has timed its choice before it confirms it.
	c.Timed = role != result.Confirmation
	spec := &c.Job.Spec
	if role == result.Roomy {
		// A large heap may never be collected whole. For a service this comes after the load, so it is not timed.
		spec.Instruments.CollectAtExit = spec.Service != nil
	} else if role != result.Today {
		spec.Timeout = min(spec.Timeout, z.patience())
	}
	return c, nil
}

func (z *sizer) patience() time.Duration {
	var slowest float64
	for _, t := range z.roomyCase().Trials {
		slowest = max(slowest, t.Seconds)
	}
	return time.Duration(patienceFactor*slowest)*time.Second + patienceExtra
}

// settings are the changes that make a point of today's case.
func (z *sizer) settings(role result.Role, p Point) []launch.Setting {
	if role == result.Today {
		return nil
	}
	changes := []launch.Setting{sizeSetting("memory", p.Container), sizeSetting("Xmx", p.Heap)}
	// A heap that starts at its full size keeps doing so, and -Xms may never exceed -Xmx.
	initial := jvm.Number(z.jvm.Arguments, jvm.InitialHeap)
	if initial > min(p.Heap, z.search.today.Heap-1) {
		changes = append(changes, sizeSetting("Xms", p.Heap))
	}
	if p.Direct > 0 {
		changes = append(changes, sizeSetting("MaxDirectMemorySize", p.Direct))
	}
	switch {
	case role == result.PaketoFormula:
		changes = append(changes, z.paketo().settings()...)
	case (role == result.Roomy || role == result.DirectSearch) && z.jvm.Collector == "Serial":
		// In a roomy container the JVM would change to G1, and the comparison would be one of collectors.
		changes = append(changes, launch.Setting{Key: "UseSerialGC", Value: "true"})
	}
	return changes
}

func caseName(role result.Role, p Point) string {
	if role == result.Today || role == result.PaketoFormula || role == result.PercentFormula {
		return string(role)
	}
	return fmt.Sprintf("%s memory=%s Xmx=%s direct=%s", role, jvm.FormatSize(p.Container), jvm.FormatSize(p.Heap), jvm.FormatSize(p.Direct))
}

// check stops the search at a trial that says nothing about its point.
func (t *tried) check(plan result.Plan, trial result.Trial, ev evidence.Trial) error {
	if err := runner.CannotRun(trial, ev); err != nil {
		return err
	}
	if verdict.Unmeasured(trial) {
		return verdict.ErrUnmeasured
	}
	if !plan.Probe || trial.Outcome == evidence.Completed && trial.PeakHeap == nil {
		return errNoProbe
	}
	if t.role == result.Today || trial.PeakHeap == nil {
		return nil
	}
	// The JVM aligns its heap, by up to a region of G1.
	took, alignment := Read(plan, trial).Point, max(8*jvm.MiB, t.point.Heap/32)
	if took.Direct == t.point.Direct && max(took.Heap-t.point.Heap, t.point.Heap-took.Heap) <= alignment {
		return nil
	}
	return fmt.Errorf("the JVM did not take the flags that size gave it: %s%s", strings.Join(result.Sentences(trial.Overrides), "; "), t.c.FlagAdvice())
}

// tidy keeps the run fit to report at any moment.
func (z *sizer) tidy() {
	roomy := z.search.roomy
	z.summary.TrialsRun, z.summary.Points = z.TrialsRun(), []result.SizePoint{}
	for _, t := range z.points {
		if len(t.readings) == 0 {
			continue
		}
		p := t.point
		if t.role == result.Today {
			p = t.readings[0].Point
		}
		point := result.SizePoint{
			Case: t.c.Name, Role: t.role, Container: p.Container, Heap: p.Heap, Direct: p.Direct, Fault: z.rules().Fault(t.readings, roomy),
		}
		completed := only(t.readings, Reading.completed)
		point.Excess = excess(completed)
		if len(completed) > 0 && len(roomy) > 0 {
			point.Slowdown = new(Slowdown(completed, roomy))
		}
		z.summary.Points = append(z.summary.Points, point)
	}
	if len(roomy) > 0 {
		z.summary.Needs = new(z.search.needs())
	}
}

func (z *sizer) refuse(a answer) {
	z.summary.Refusal, z.summary.Leak = a.refusal, a.leak
	shown := z.find(a.role, a.point)
	if shown != nil {
		z.summary.RefusedAt = shown.c.Name
	}
	z.Conclude(false)
}

func (z *sizer) recommend(t *tried) {
	if !hadOwnCores(t.readings) {
		t.c.Warn("its trials shared this machine, so their slowdown was judged by GC time alone, and not by the clock")
	}
	if !z.AllowGrowth {
		t.c.Warn(leakDoubts(z.today.Workload.IsService(), z.roomyCase().Trials, t.c.Trials)...)
	}
	t.c.Warn(youngDoubts(t.readings[0])...)
	t.c.Warn(z.rules().speedDoubts(z.search.roomy, z.summary.Points)...)
	changes := z.settings(t.role, t.point)
	z.summary.Choice = &result.SizeChoice{
		Case: t.c.Name, Paste: z.today.Plan.Paste(changes...),
		Saving: z.today.Plan.Container.Bytes - t.point.Container, Proves: verdict.Proves(len(t.readings)),
	}
	z.Runner.Run.Recommended = map[string]json.RawMessage{}
	for _, change := range changes {
		bytes, _ := jvm.ParseSize(change.Value)
		z.Runner.Run.Recommended[change.Key] = strconv.AppendInt(nil, bytes, 10)
	}
	z.Conclude(true)
}
