package e2e

import (
	"slices"
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

// The gated program churns through 320 MiB of direct buffers beside a resident heap.
const (
	gatedScenario = `version: 1
workload: {command: [java, -cp, classes, Subject, "${param:first}", "${param:second}", churn=40]}
params: {first: say=one, second: say=two}
memory: 320m
jvm_options: [-XX:MaxDirectMemorySize=24m] # a gate must drop this
cases: [{name: only}]
`
	heap = "-Xms160m -Xmx160m -XX:+AlwaysPreTouch -XX:+UseSerialGC"
	safe = heap + " -XX:MaxDirectMemorySize=24m"
)

func optionsFile(options string) string { return strings.ReplaceAll(options, " ", "\n") + "\n" }

func (u *user) gate(code int, baseline, candidate string, more ...string) *session {
	u.t.Helper()
	u.write("s.yaml", gatedScenario)
	u.write("old.options", optionsFile(baseline))
	u.write("new.options", optionsFile(candidate))
	return u.oomlab(code, slices.Concat([]string{"gate", "s.yaml", "--baseline", "old.options", "--candidate", "new.options", "--trials", "1"}, more)...)
}

// fails checks that the gate failed for this reason, and how the candidate ended.
func (s *session) fails(check string, outcome evidence.Outcome) result.Run {
	s.t.Helper()
	run := s.run()
	failed := slices.ContainsFunc(run.Gate.Checks, func(c result.Check) bool { return c.ID == check && !c.Passed })
	if got := run.Cases[1].Trials[0].Outcome; run.Verdict != result.Fail || !failed || got != outcome {
		s.t.Errorf("verdict %s, candidate %s, checks %+v; want %s to fail with %s", run.Verdict, got, run.Gate.Checks, check, outcome)
	}
	return run
}

func TestGateCatches(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, candidate, check string
		outcome                evidence.Outcome
	}{
		{"the direct cap removed", heap, "completes", evidence.PmemKill},
		{"the cap too small", heap + " -XX:MaxDirectMemorySize=4m", "completes", evidence.DirectOOM},
		{"DisableExplicitGC added", safe + " -XX:+DisableExplicitGC", "completes", evidence.DirectOOM},
		{"the heap raised to the container's size", safe + " -Xms320m -Xmx320m", "completes", evidence.PmemKill},
		{"a flag that this JDK rejects", safe + " -XX:+UseParNewGC", "completes", evidence.StartFailure},
	} {
		t.Run(c.name, func(t *testing.T) {
			inEachRuntime(t, func(t *testing.T, u *user) {
				if run := u.gate(1, safe, c.candidate).fails(c.check, c.outcome); *run.Gate.BaselineFails || len(run.Gate.Changes) == 0 {
					t.Errorf("%+v", run.Gate)
				}
			})
		})
	}
}

func TestGateCatchesADirectOOMInAWorkerWithExit0(t *testing.T) {
	t.Parallel()
	inEachRuntime(t, func(t *testing.T, u *user) {
		run := u.gate(1, safe, heap+" -XX:MaxDirectMemorySize=4m", "--set", "param:first=in-worker").fails("completes", evidence.DirectOOM)
		if code := run.Cases[1].Trials[0].ExitCode; code != 0 {
			t.Errorf("exit code %d", code)
		}
	})
}

func TestGateCatchesAChildThatTakesTheMemory(t *testing.T) {
	inEachRuntime(t, func(t *testing.T, u *user) {
		s := u.gate(1, safe, safe, "--set", "param:first=in-child", "--set", "param:second=direct=200").says("The baseline fails too")
		s.fails("completes", evidence.PmemKill)
	})
}

func TestGateCatchesTheTezContainerSizeDropped(t *testing.T) {
	t.Parallel()
	inEachRuntime(t, func(t *testing.T, u *user) {
		const opts = "SET hive.tez.java.opts=-XX:+UseParallelGC -XX:MaxDirectMemorySize=64m;\n"
		u.write("old.hql", "SET hive.tez.container.size=512;\n"+opts)
		u.write("new.hql", opts)
		run := u.oomlab(1, "gate", "snappy", "--baseline", "old.hql", "--candidate", "new.hql", "--trials", "1").says("hive.tez.java.opts is ignored").run()
		if cap, set := run.Cases[1].Trials[0].JVM.Flags["MaxDirectMemorySize"]; set && cap != "0" || *run.Gate.BaselineFails {
			t.Errorf("the candidate's cap is %q; %s", cap, run.Gate.BaselineNote)
		}
	})
}

func TestGateCatchesAnEntrypointThatOverridesTheFlags(t *testing.T) {
	u := newUser(t, "docker")
	image := u.image(`ENTRYPOINT ["java", "-Xmx100m", "-cp", "/app", "Subject", "sleep=800"]`)
	u.write("s.yaml", "version: 1\nworkload: {image: '"+image+"'}\nmemory: 320m\ncases: [{name: only}]\n")
	u.write("old.options", "-Xmx100m\n")
	u.write("new.options", "-Xmx64m\n")
	for _, probe := range []string{"--no-probe=false", "--no-probe"} {
		s := u.oomlab(1, "gate", "s.yaml", "--baseline", "old.options", "--candidate", "new.options", "--trials", "1", probe)
		s.says("-Xmx64m was overridden by -Xmx100m").fails("flags", evidence.Completed)
	}
}

func TestGateThresholds(t *testing.T) {
	u := newUser(t, "process")
	u.gate(1, safe, safe, "--min-headroom", "60%").says("fails too").fails("headroom", evidence.Completed)
	u.gate(1, safe+" -Xms64m -Xmx64m", safe, "--max-rss-growth", "20%").fails("rss-growth", evidence.Completed)
	// The leak takes at least 7 s on any machine, and growth needs 6 s to be judged.
	roomy := heap + " -Xms32m -Xmx32m -XX:MaxDirectMemorySize=160m"
	u.gate(1, roomy, roomy, "--max-rss-slope", "60m/min", "--set", "param:first=leak=140").says("reaches the limit in").fails("rss-slope", evidence.Completed)
}

func TestAShutdownHookCannotHideALeak(t *testing.T) {
	u := newUser(t, "process")
	u.write("s.yaml", `version: 1
memory: 320m
workload: {command: java -cp classes Subject heap=20 drop-at-exit say=up sleep=600000, ready: ^up, duration: 100ms}
`)
	// With tracking, the probe is ready before the program starts.
	u.write("jvm.options", optionsFile("-Xmx128m -XX:+UseSerialGC -XX:NativeMemoryTracking=summary"))
	s := u.oomlab(3, "gate", "s.yaml", "--baseline", "jvm.options", "--candidate", "jvm.options", "--trials", "1", "--max-rss-slope", "1m/min")
	trial := s.says("too short").trial(evidence.Completed)
	if trial.LiveHeap < 20<<20 || trial.ExitCode != 143 {
		t.Errorf("%d bytes were live at the stop, and the exit code is %d", trial.LiveHeap, trial.ExitCode)
	}
}

func TestGatePassesAHarmlessChange(t *testing.T) {
	t.Parallel()
	inEachRuntime(t, func(t *testing.T, u *user) {
		u.gate(0, safe, safe+" -XX:MaxDirectMemorySize=32m -Dcolour=blue", "--trials", "5").says("could still be as high as 45%")
		u.oomlab(0, "report", "--format", "junit").says(`failures="0"`)
		u.oomlab(0, "report", "--format", "markdown").says("PASS", "MaxDirectMemorySize")
	})
}

func TestGateTakesItsBaselineFromGit(t *testing.T) {
	u := newUser(t, "process")
	u.write("s.yaml", gatedScenario)
	u.write("jvm.options", optionsFile(safe))
	u.tool("git", "init", "-q")
	u.tool("git", "add", "jvm.options")
	u.tool("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false", "commit", "-qm", "flags")
	u.write("jvm.options", optionsFile(heap))
	u.oomlab(1, "gate", "s.yaml", "--baseline-ref", "HEAD", "--candidate", "jvm.options", "--trials", "1").says("The baseline passes").fails("completes", evidence.PmemKill)
	u.oomlab(2, "gate", "s.yaml", "--baseline-ref", "no-such-branch", "--candidate", "jvm.options").says("no-such-branch")
}

func TestGateNeverPassesWhatItCouldNotTest(t *testing.T) {
	u := newUser(t, "process")
	u.gate(3, safe, safe, "--enforce", "none").says("no limit would be enforced")
	u.gate(3, safe, safe, "--enforce", "cgroup").says("needs a Docker engine")
	u.gate(3, safe, safe, "--max-gc-growth", "10%", "--no-probe").says("needs the probe")
	u.tool("rm", "classes/Subject.class")
	u.gate(3, safe, safe).says("could not be run")
}
