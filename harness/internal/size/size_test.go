package size

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"oomlab/harness/internal/launch"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/runner/runnertest"
	"oomlab/harness/internal/scenario"
	"oomlab/harness/internal/settings"
)

func sizeOf(t *testing.T, name, content string) *Size {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	text := "version: 1\nworkload: {command: java -jar app.jar}\nsettings_files: [" + name + "]\n"
	s, err := scenario.Parse(filepath.Join(dir, "s.yaml"), []byte(text), settings.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return runnertest.Must(New(s.Cases[0], Options{}))
}

// In every framework, the block to paste must launch the point that was tried, and resolve must find nothing wrong with it.
func TestThePastedBlockLaunchesThePoint(t *testing.T) {
	for name, content := range map[string]string{
		"tez.hql":             "SET hive.execution.engine=tez;\nSET hive.tez.container.size=2048;\nSET hive.tez.java.opts=-Xms1600m -Xmx1600m;\n",
		"mapreduce.hql":       "SET mapreduce.reduce.memory.mb=2048;\nSET yarn.scheduler.minimum-allocation-mb=384;\n",
		"spark-defaults.conf": "spark.executor.memory 1600m\nspark.executor.memoryOverhead 448m\n",
	} {
		s := sizeOf(t, name, content)
		for _, container := range s.steps(8 << 30) {
			p := Point{container, container / 2, container / 4}
			if p.Heap < s.today.Plan.LeastHeap() {
				continue
			}
			paste := pasteFor(s, p)
			plan := sizeOf(t, name, content+paste+"\n").today.Plan
			got := Point{plan.Container.Bytes, plan.MaxHeap.Bytes, plan.MaxDirect.Bytes}
			if findings := launch.Findings(plan); got != p || len(findings) > 0 {
				t.Fatalf("%s\nis meant as %+v, and launches %+v with the findings %v", paste, p, got, findings)
			}
		}
	}
}

func pasteFor(s *Size, p Point) string {
	z := &sizer{Size: s, search: &search{}}
	z.search.today.Heap, z.jvm.Arguments = s.today.Plan.MaxHeap.Bytes, s.today.Plan.Options
	return s.today.Plan.Paste(z.settings(result.Confirmation, p)...)
}

func TestTheBlockReplacesAHeapPercentage(t *testing.T) {
	s := sizeOf(t, "pod.yaml", "kind: Pod\napiVersion: v1\nspec:\n  containers:\n  - name: a\n    resources: {limits: {memory: 2Gi}}\n"+
		"    env: [{name: JAVA_TOOL_OPTIONS, value: -XX:MaxRAMPercentage=90.0 -Dkept=1}]\n")
	paste := pasteFor(s, inMiB(512, 256, 32))
	if !strings.Contains(paste, "-Dkept=1 -Xmx256m -XX:MaxDirectMemorySize=32m") || !strings.Contains(paste, "512Mi") || strings.Contains(paste, "Percentage") {
		t.Error(paste)
	}
}

func TestThePastedLimitIsOneThatThePlatformAccepts(t *testing.T) {
	const pod, service = "kind: Pod\nspec: {containers: [{name: a, resources: {%s}}]}", "services: {a: {image: a, %s}}"
	for _, c := range []struct{ file, today, want string }{
		{pod, "limits: {memory: 2Gi}, requests: {memory: 1Gi}", "resources: {limits: {memory: 512Mi}, requests: {memory: 512Mi}}"},
		{pod, "limits: {memory: 256Mi}, requests: {memory: 0.25Gi}", "resources: {limits: {memory: 512Mi}, requests: {memory: 512Mi}}"},
		{pod, "limits: {memory: 2Gi}, requests: {memory: 256Mi}", "resources: {limits: {memory: 512Mi}}"},
		{service, "mem_limit: 2g, mem_reservation: 1g, memswap_limit: -1", "mem_limit: 512m\nmem_reservation: 512m"},
		{service, "mem_limit: 256m, mem_reservation: 128m, memswap_limit: 256m", "mem_limit: 512m\nmemswap_limit: 512m"},
		{service, "deploy: {resources: {limits: {memory: 2g}, reservations: {memory: 1g}}}",
			"deploy: {resources: {limits: {memory: 512m}, reservations: {memory: 512m}}}"},
	} {
		got := sizeOf(t, "app.yaml", fmt.Sprintf(c.file, c.today)).today.Plan.Paste(sizeSetting("memory", 512*mib))
		if got != c.want {
			t.Errorf("%s: got %q", c.today, got)
		}
	}
}

func TestItNeedsTheProbe(t *testing.T) {
	r, runtime := runnertest.NewRunner(t, runnertest.InTurn(runnertest.Fits))
	s := runnertest.Must(New(runnertest.Cases(t, "")[0], Options{}))
	if err := s.Run(t.Context(), r); !errors.Is(err, errNoProbe) || len(runtime.Started) != 1 {
		t.Errorf("got %v after %d trials", err, len(runtime.Started))
	}
}

func TestItSaysWhenALeakCouldNotHaveShown(t *testing.T) {
	short := result.Trial{Growth: &result.Growth{Verdict: result.TooShort, NeedsSeconds: 7}}
	steady := result.Trial{Growth: &result.Growth{Verdict: result.Steady}}
	doubts := leakDoubts(true, []result.Trial{short, short, steady}, []result.Trial{short})
	if len(doubts) != 1 || !strings.Contains(doubts[0], "7 s or more") {
		t.Errorf("got %q", doubts)
	}
	doubts = leakDoubts(true, []result.Trial{short, short, short}, []result.Trial{steady, short, steady})
	if doubts != nil {
		t.Errorf("the fresh trials were steady, and it warns %q", doubts)
	}
	doubts = leakDoubts(false, []result.Trial{short})
	if len(doubts) != 1 || !strings.Contains(doubts[0], "input that is no larger") {
		t.Errorf("of a job: got %q", doubts)
	}
}

func TestItSaysWhenNoiseCouldHaveChosenTheSize(t *testing.T) {
	for name, c := range map[string]struct {
		shares   []float64
		slowdown float64
		warns    bool
	}{
		"unsteady, and near the limit": {[]float64{0.100, 0.046, 0.052}, 0.112, true},
		"steady":                       {[]float64{0.062, 0.071, 0.068}, 0.099, false},
		"far under the limit":          {[]float64{0.100, 0.046, 0.052}, 0.020, false},
		"far over the limit":           {[]float64{0.100, 0.046, 0.052}, 0.300, false},
	} {
		var roomy []Reading
		for _, share := range c.shares {
			roomy = append(roomy, Reading{GCFraction: share})
		}
		doubts := defaultRules.speedDoubts(roomy, []result.SizePoint{{Role: result.HeapSearch, Slowdown: &result.Slowdown{Fraction: c.slowdown}}})
		if (doubts != nil) != c.warns || c.warns && !strings.Contains(doubts[0], "4.6% to 10.0%") {
			t.Errorf("%s: got %q", name, doubts)
		}
	}
}
