package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

// hider starts Hider.java from a shell, after a java command and its options.
const hider = " -cp classes Hider "

// inEachJDK runs a test on the java of the PATH, and on each JDK in the list OOMLAB_TEST_JDKS.
func inEachJDK(t *testing.T, test func(t *testing.T, u *user)) {
	t.Run("java", func(t *testing.T) { test(t, newUser(t, "process")) })
	for _, home := range filepath.SplitList(os.Getenv("OOMLAB_TEST_JDKS")) {
		t.Run(filepath.Base(home), func(t *testing.T) {
			u := newUser(t, "process")
			u.env = []string{"PATH=" + filepath.Join(home, "bin") + ":" + os.Getenv("PATH")}
			test(t, u)
		})
	}
}

// script is one case: a shell script, more keys of its workload and of the case, and what must come of it.
type script struct {
	name, text     string
	workload, keys string
	outcome        evidence.Outcome
	warning        string // "" for none
}

// runScripts runs each once, and holds it to its outcome and its warning.
func (u *user) runScripts(scripts []script, flags ...string) map[string]result.Trial {
	u.t.Helper()
	text := "version: 1\nmemory: 512m\ntrials: 1\njvm_options: [-Xmx48m, -XX:+UseSerialGC]\ncases:\n"
	for _, s := range scripts {
		text += fmt.Sprintf("  - {name: %s, expect: %s, workload: {command: [sh, -c, %q], %s}, %s}\n", s.name, s.outcome, s.text, s.workload, s.keys)
	}
	u.write("s.yaml", text)
	session := u.start(slices.Concat([]string{"run", "s.yaml"}, flags)...)
	<-session.ended
	trials := map[string]result.Trial{}
	for i, c := range session.run().Cases {
		want, got := scripts[i], c.Trials[0]
		trials[c.Name] = got
		if got.Outcome != want.outcome {
			u.t.Errorf("%s: got %s (%s), want %s", c.Name, got.Outcome, got.Evidence, want.outcome)
		}
		// The warnings about RSS are not the subject here.
		warnings := strings.Join(slices.DeleteFunc(c.Warnings, func(w string) bool { return strings.Contains(w, "RSS") && !strings.Contains(w, "several") }), "\n")
		unwanted := want.warning == "" && warnings != "" && got.Outcome == evidence.Completed
		if unwanted || !strings.Contains(warnings, want.warning) {
			u.t.Errorf("%s: got the warnings %q, want %q", c.Name, warnings, want.warning)
		}
	}
	session.finish(0)
	return trials
}

// hidden is a script that hides both the output and the exit code of its JVM.
func hidden(options, steps string) string {
	return "java " + options + hider + steps + " >/dev/null 2>&1; true"
}

func TestErrorsThatNobodyPrinted(t *testing.T) {
	t.Parallel()
	const direct, metaspace = "-XX:MaxDirectMemorySize=4m", "-XX:MaxMetaspaceSize=14m"
	inEachJDK(t, func(t *testing.T, u *user) {
		trials := u.runScripts([]script{
			{name: "caught", text: "exec java" + hider + "catch=heap", outcome: evidence.HeapOOM},
			{name: "logged", text: hidden("", "log=heap"), outcome: evidence.HeapOOM},
			{name: "future", text: hidden(direct, "future=direct"), outcome: evidence.DirectOOM},
			{name: "metaspace", text: hidden(metaspace, "catch=metaspace"), outcome: evidence.MetaspaceOOM},
			{name: "thread", text: hidden("", "catch=thread"), outcome: evidence.ThreadOOM},
			{name: "full", text: hidden("-XX:-UseSerialGC -XX:+UseG1GC", "fill"), outcome: evidence.HeapOOM},
			{name: "full-and-halts", text: hidden("", "fill=halt"), outcome: evidence.HeapOOM},
			{name: "exits-on-it", text: hidden("-XX:+ExitOnOutOfMemoryError", "catch=heap"), outcome: evidence.HeapOOM},
			{name: "kills-itself", text: hidden("'-XX:OnOutOfMemoryError=kill -9 %p'", "catch=heap"), outcome: evidence.HeapOOM},

			{name: "constructed", text: "java" + hider + "construct", outcome: evidence.Completed},
			{name: "mentioned", text: "java" + hider + "construct mention sleep=100", outcome: evidence.Completed, warning: "does not count"},
			{name: "halts", text: hidden("", "halt=0"), outcome: evidence.Completed},
		})
		if frames := trials["future"].Frames; !strings.Contains(strings.Join(frames, " "), "Hider.exhaust") {
			t.Errorf("the direct error has the frames %q", frames)
		}
		if got := trials["kills-itself"].JVM.Flags["OnOutOfMemoryError"]; got != "kill -9 %p" {
			t.Errorf("the user's own command is reported as %q", got)
		}
	})
}

func TestHiddenErrorsInAContainer(t *testing.T) {
	newUser(t, "docker").runScripts([]script{
		{name: "heap", text: hidden("", "fill=halt"), outcome: evidence.HeapOOM},
		{name: "direct", text: hidden("-XX:MaxDirectMemorySize=4m", "catch=direct halt=0"), outcome: evidence.DirectOOM},
		{name: "halts", text: hidden("", "halt=0"), outcome: evidence.Completed},
	})
}

func TestLoggedErrorWithoutTheProbe(t *testing.T) {
	newUser(t, "process").runScripts([]script{{name: "json", text: "java" + hider + "print=heap", outcome: evidence.HeapOOM}}, "--no-probe")
}

func TestAllowedErrors(t *testing.T) {
	const heap = "allow_errors: [heap-oom]"
	trials := newUser(t, "process").runScripts([]script{
		{name: "handled", text: "java" + hider + "print=heap", keys: heap, outcome: evidence.Completed, warning: "allow_errors"},
		{name: "kills", text: hidden("", "catch=heap throw=heap"), keys: heap, outcome: evidence.HeapOOM},
		{name: "another", text: hidden("-XX:MaxDirectMemorySize=4m", "catch=heap catch=direct"), keys: heap, outcome: evidence.DirectOOM},
	})
	if got := trials["handled"].Handled; !slices.Equal(got, []evidence.Outcome{evidence.HeapOOM}) {
		t.Errorf("got the handled errors %v", got)
	}
}

func TestProbeUnderEveryCollectorTakesNoDirectMemory(t *testing.T) {
	inEachJDK(t, func(t *testing.T, u *user) {
		var scripts []script
		for _, name := range []string{"Serial", "Parallel", "G1", "Z", "Shenandoah"} {
			collector := "-XX:-UseSerialGC -XX:+UnlockExperimentalVMOptions -XX:+Use" + name + "GC"
			works := u.tool("sh", "-c", "java "+collector+" -version >/dev/null 2>&1 && echo yes; true")
			if works == "yes" {
				text := "java -XX:MaxDirectMemorySize=16m -XX:+DisableExplicitGC" + hider + "direct=16"
				scripts = append(scripts, script{name: name, text: text, keys: "jvm_options: " + collector, outcome: evidence.Completed})
			}
		}
		for name, trial := range u.runScripts(scripts) {
			if trial.PeakDirect == nil || *trial.PeakDirect != 16*mib || trial.JVM.Collector != name || trial.JVM.MemorySeen == 0 {
				t.Errorf("%s: got %+v from %+v", name, trial, trial.JVM)
			}
			if concurrent := name == "Z" || name == "Shenandoah"; concurrent != (trial.Full == nil) {
				t.Errorf("%s: the count of full collections is %v", name, trial.Full)
			}
		}
	})
}

func TestTheProbesOwnLackOfMemoryIsNotTheProgramsFailure(t *testing.T) {
	newUser(t, "process").runScripts([]script{
		{name: "no-direct-memory", text: "java -XX:MaxDirectMemorySize=0" + hider, outcome: evidence.Completed},
		// The JDK's shared classes take no metaspace, so this is enough for a small program.
		{name: "little-metaspace", text: "java -XX:MaxMetaspaceSize=768k" + hider, outcome: evidence.Completed, warning: "no room"},
	})
}

func TestSeveralJVMs(t *testing.T) {
	const job = hider + "heap=24 sleep=200"
	inEachRuntime(t, func(t *testing.T, u *user) {
		trials := u.runScripts([]script{
			{name: "version-check", text: "java -version; JAVA_TOOL_OPTIONS=-Da=b java -Xmx64m" + job, outcome: evidence.Completed, warning: "-Xmx48m was overridden"},
			{name: "unset", text: "java -version; unset JAVA_TOOL_OPTIONS; java" + job, outcome: evidence.Completed, warning: "-Xmx48m did not reach"},
			{name: "idle-first", text: "java" + hider + "sleep=700; java -Xmx64m" + job, outcome: evidence.Completed, warning: "-Xmx48m was overridden"},
			{name: "launcher", text: "exec java -Xmx8m" + hider + "launch Hider heap=24 sleep=200", outcome: evidence.Completed},
			{name: "large-launcher", text: "exec java -Xms2g -Xmx2g" + hider + "launch Hider heap=24 sleep=200", outcome: evidence.Completed},
			{name: "two-jobs", text: "java -Xmx64m" + hider + "heap=20 sleep=200; java" + hider + "heap=36 sleep=200", outcome: evidence.Completed, warning: "several JVMs"},
		})
		if got := trials["launcher"]; got.JVMs != 0 || *got.PeakHeap < 24*mib {
			t.Errorf("the launcher's job has the figures %+v", got)
		}
		if got := trials["two-jobs"]; got.JVMs != 2 || *got.PeakHeap < 36*mib || len(got.Overrides) != 1 {
			t.Errorf("two jobs have the figures %+v", got)
		}
	})
}

func TestJVMThatGoesAway(t *testing.T) {
	const (
		up      = "java" + hider + "touch=up sleep=600000 >/dev/null 2>&1 & until [ -e up ]; do sleep 0.05; done; rm up; "
		service = "ready: ^ready, duration: 100ms"
	)
	inEachRuntime(t, func(t *testing.T, u *user) {
		u.runScripts([]script{
			{name: "detached", text: up + "true", outcome: evidence.Crashed},
			{name: "detached-at-its-start", text: "java" + hider + "sleep=600000 2>said & until grep Picked said; do sleep 0.01; done; rm said", outcome: evidence.Crashed},
			{name: "waited-for", text: up + "kill $!; wait", outcome: evidence.Completed},
			{name: "service-lost", text: up + "kill -9 $!; wait; echo ready; trap exit TERM; sleep 600 & wait", workload: service, outcome: evidence.Crashed},
			{name: "service-kept", text: up + "echo ready; trap exit TERM; wait", workload: service, outcome: evidence.Completed},
		})
	})
}

func TestServiceMustHaveServedAndStopped(t *testing.T) {
	const serve = "say=ready sleep=600000"
	trials := newUser(t, "process").runScripts([]script{
		{name: "served", text: "exec java" + hider + serve, workload: "ready: ^ready, load: [sleep, '0.2']", outcome: evidence.Completed},
		{name: "cut", text: "exec java" + hider + serve, workload: "ready: ^ready, load: [sleep, '600'], duration: 200ms", outcome: evidence.Completed, warning: "cut short"},
		{name: "exit-3", text: "exec java" + hider + "on-stop=halt=3 " + serve, workload: "ready: ^ready, duration: 1ms", outcome: evidence.Completed, warning: "code 3"},
	})
	if load := trials["served"].Load; !load.Finished || load.Seconds <= 0 || load.GCSeconds == nil {
		t.Errorf("got the load %+v", load)
	}
	if load := trials["cut"].Load; load.Finished || load.Seconds < 0.2 {
		t.Errorf("got the load %+v", load)
	}
}

func TestReadinessChecks(t *testing.T) {
	inEachRuntime(t, func(t *testing.T, u *user) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		port := listener.Addr().(*net.TCPAddr).Port
		must(t, listener.Close())

		serve := fmt.Sprintf("exec java"+hider+"touch=starting serve=%d", port)
		u.runScripts([]script{
			{name: "tcp", text: serve, workload: fmt.Sprintf("ready_check: 'tcp://localhost:%d', load: [rm, starting]", port), outcome: evidence.Completed},
			{name: "http", text: serve, workload: fmt.Sprintf("ready_check: 'http://localhost:%d/ready', load: [rm, warm]", port), outcome: evidence.Completed},
		})
	})
}

func TestMissingAgentOfTheUserIsNotBlamedOnTheProbe(t *testing.T) {
	s := newUser(t, "process").oomlab(1, execArgs("--memory 192m", subject("-javaagent:absent.jar", "")...)...)
	c := s.run().Cases[0]
	if !strings.Contains(s.trial(evidence.StartFailure).Evidence, "absent.jar") || !c.Plan.Probe || len(c.Warnings) > 0 {
		t.Errorf("got %+v", c)
	}
}
