package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	jars "oomlab/harness/internal/build"
	"oomlab/harness/internal/catalog"
	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/framework"
	"oomlab/harness/internal/result"
)

// polling is a node manager that kills over physical memory, and looks as often as oomlab does.
var polling = site{
	framework.MemoryEnforced:                         "false",
	"yarn.nodemanager.vmem-check-enabled":            "false",
	"yarn.nodemanager.container-monitor.interval-ms": "20",
	"yarn.scheduler.minimum-allocation-mb":           "64",
}

const (
	schedulerKey      = "yarn.resourcemanager.scheduler.class"
	capacityScheduler = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler"
	fairScheduler     = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
)

// task is a Hive on Tez task that runs under both oomlab and YARN.
type task struct {
	name      string
	requestMB int64
	options   string
	workload  string // in a scenario's words
	outcome   evidence.Outcome
}

// program is a workload of testdata.
func program(classAndSteps string) string {
	return "{command: java -cp classes " + classAndSteps + "}"
}

var (
	// It holds more than it requests, and less than the scheduler grants.
	roundedUp = task{"rounded-up", 130, smallJVM, program("Holder direct=110 sleep=500"), evidence.Completed}
	// Neither JVM is over the limit alone.
	withChild = task{"child", 192, smallJVM, program("Subject direct=90 in-child direct=90 sleep=60000"), evidence.PmemKill}
)

// oracle is a cluster, and the tasks on which oomlab must agree with it.
type oracle struct {
	version string
	site    site
	tasks   []task
}

// check gives both sides the same yarn-site.xml, and YARN the command line that oomlab has planned.
func (o oracle) check(t *testing.T) {
	needCluster(t)
	version := cmp.Or(o.version, oracleVersion)
	cases := o.runOnOomlab(newUser(t, "docker"))
	var containers []*container
	for i, c := range cases {
		containers = append(containers, &container{requestMB: o.tasks[i].requestMB, command: commandOf(t, c.Plan)})
	}
	runOnYARN(t, version, o.site, containers)
	for i, c := range cases {
		compareWithYARN(t, c, containers[i])
	}
}

func (o oracle) runOnOomlab(u *user) []result.Case {
	u.write("yarn-site.xml", o.site.xml())
	scenario := "version: 1\nframework: tez\nsettings_files: [yarn-site.xml]\ntrials: 1\ncases:\n"
	for _, task := range o.tasks {
		scenario += fmt.Sprintf("  - {name: %s, workload: %s, expect: %s, settings: {hive.tez.container.size: %d, hive.tez.java.opts: %q}}\n",
			task.name, task.workload, task.outcome, task.requestMB, task.options)
	}
	u.write("tasks.yaml", scenario)
	return u.oomlab(0, "run", "tasks.yaml").run().Cases
}

func commandOf(t *testing.T, plan result.Plan) []string {
	builtin, isBuiltin := catalog.Lookup(plan.Builtin)
	if !isBuiltin {
		return slices.Concat([]string{"java"}, plan.Options, plan.Command[1:])
	}
	built, err := jars.Build(t.Context(), plan.Builtin, "", t.Output())
	must(t, err)
	return slices.Concat([]string{"java"}, plan.Options, []string{"-cp", built.ClassPath()}, builtin.Arguments(plan.Params, plan.Settings))
}

func compareWithYARN(t *testing.T, ours result.Case, theirs *container) {
	trial := ours.Trials[0]
	t.Logf("%s: %s in %d MB %s", ours.Name, theirs.outcome(), theirs.grantedMB, usage.FindString(theirs.diagnostics))
	if theirs.outcome() != trial.Outcome {
		t.Errorf("%s: %s under oomlab, and %s under YARN: %s", ours.Name, trial.Outcome, theirs.outcome(), theirs)
		return
	}
	if theirs.grantedMB*mib != ours.Plan.Container {
		t.Errorf("%s: oomlab grants %d MB, and YARN %d", ours.Name, ours.Plan.Container/mib, theirs.grantedMB)
	}
	if arenas := ours.Plan.Env["MALLOC_ARENA_MAX"]; arenas != theirs.arenas {
		t.Errorf("%s: MALLOC_ARENA_MAX is %q under oomlab, and %q under YARN", ours.Name, arenas, theirs.arenas)
	}
	if trial.Outcome != evidence.PmemKill && trial.Outcome != evidence.VmemKill {
		return
	}
	got, want := withoutFigures(trial.Evidence), withoutFigures(theirs.diagnostics)
	if got != want || want == "" {
		t.Errorf("%s: oomlab says\n%s\nYARN says\n%s\nin %s", ours.Name, got, want, theirs)
	}
}

var (
	killMessage = regexp.MustCompile(`Container \[pid=.*\nDump of .*(\n\t\|- .*)+`)
	usage       = regexp.MustCompile(`Current usage: .* used`)

	// What differs from run to run. The two limits stay, for they must be the same.
	figures = []struct {
		pattern     *regexp.Regexp
		replacement string
	}{
		{regexp.MustCompile(`container_\w+`), "ID"},
		{regexp.MustCompile(`pid=\d+`), "pid=N"},
		{regexp.MustCompile(`running \d+B`), "running NB"},
		{regexp.MustCompile(`\d+(\.\d)? [MG]B of`), "SIZE of"},
		// oomlab adds its probe to the options, so a row is compared without the middle of its command line.
		{regexp.MustCompile(`(?m)\|- (?:\d+ ){4}(\(\w+\)) (?:\d+ ){4}\S*java .* (\S+) ?$`), "|- N N N N $1 N N N N java ... $2"},
	}
)

// withoutFigures is the kill message within a text. YARN's rows are in no order, so they are sorted.
func withoutFigures(text string) string {
	message := killMessage.FindString(text)
	for _, figure := range figures {
		message = figure.pattern.ReplaceAllString(message, figure.replacement)
	}
	lines := strings.Split(message, "\n")
	slices.Sort(lines[min(3, len(lines)):])
	return strings.Join(lines, "\n")
}

// "make test-yarn" runs the rest.
func TestYARNInShort(t *testing.T) {
	t.Parallel()
	oracle{site: polling.with(site{schedulerKey: capacityScheduler}), tasks: []task{roundedUp, withChild}}.check(t)
}
