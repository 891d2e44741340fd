package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
)

func TestReproductions(t *testing.T) {
	inEachRuntime(t, func(t *testing.T, u *user) {
		for _, scenario := range []string{"shuffle", "snappy"} {
			run := u.oomlab(0, "run", scenario, "--trials", "1").run()
			for _, c := range run.Cases {
				if skipped := c.Name == "cgroup-cap" && u.runtime == "process"; skipped != (c.Skipped != "") || !skipped && !*c.Met {
					t.Errorf("%s: skipped %q, unmet %v", c.Name, c.Skipped, c.Unmet)
				}
			}
			explainAgrees(u, run)
			u.oomlab(0, "report").says("PASS", run.Cases[0].Name)
			u.oomlab(0, "report", "--format", "html").says("<svg")
		}
	})
}

// claim is a case of a built-in scenario beyond the two short ones.
type claim struct{ scenario, name string }

func (c claim) isRate() bool { return c.name == "comes-and-goes" || c.name == "stock-shares" }

func claims(u *user) (all []claim) {
	type listed struct {
		Name  string
		Cases []string
	}
	for _, scenario := range decode[struct{ Scenarios []listed }](u.oomlab(0, "list", "--format", "json")).Scenarios {
		for _, name := range scenario.Cases {
			if strings.HasSuffix(scenario.Name, "-claims") {
				all = append(all, claim{scenario.Name, name})
			}
		}
	}
	if len(all) == 0 {
		u.t.Fatal("no claim is listed")
	}
	return all
}

// A rate needs many trials: see the soak tests.
func TestClaims(t *testing.T) {
	t.Parallel()
	for _, c := range slices.DeleteFunc(claims(newUser(t, "docker")), claim.isRate) {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, "docker")
			explainAgrees(u, u.oomlab(0, "run", c.scenario, "--case", c.name, "--trials", "1").run())
		})
	}
}

func TestAnUnmetExpectationIsExit1(t *testing.T) {
	t.Parallel()
	u := newUser(t, "process")
	c := u.oomlab(1, "run", "shuffle", "--case", "upstream-guard", "--trials", "1", "--set", "param:guard=complete").run().Cases[0]
	if *c.Met || c.Trials[0].Outcome != evidence.Completed {
		t.Errorf("met %v with %s", *c.Met, c.Trials[0].Outcome)
	}
	// Not just any heap OOM is the reproduction.
	u.oomlab(1, "run", "shuffle", "--case", "upstream-guard", "--trials", "1", "--set", "param:live-heap=300m").
		says("did not arise in MergeManagerImpl.reserve").trial(evidence.HeapOOM)
}

func TestReproductionsOnTheNewestJDK(t *testing.T) {
	t.Parallel()
	newest, _ := filepath.Glob("/usr/lib/jvm/*-2[1-9]-*/bin/javac")
	if len(newest) == 0 {
		t.Skip("no JDK after 17 is installed")
	}
	u := newUser(t, "process")
	u.env = []string{"JAVA_HOME=" + filepath.Dir(filepath.Dir(slices.Max(newest)))}
	for _, args := range [][]string{{"shuffle", "--case", "upstream-guard", "--case", "complete-fix"}, {"snappy"}} {
		if run := u.oomlab(0, slices.Concat([]string{"run", "--trials", "1"}, args)...).run(); run.Environment.Java < "21" {
			t.Errorf("ran on Java %s", run.Environment.Java)
		}
	}
}

func TestAMissingToolIsExit3(t *testing.T) {
	u := newUser(t, "process")
	u.env = []string{"OOMLAB_CACHE=" + t.TempDir(), "PATH=" + u.dir, "JAVA_HOME="}
	u.oomlab(3, "run", "snappy").says("install a JDK")
	u.oomlab(3, "doctor", "--runtime", "process").says("install a JDK", "install Maven")

	u.env = nil
	java := u.tool("sh", "-c", "command -v java")
	must(t, os.Symlink(java, filepath.Join(u.dir, "java")))
	u.env = []string{"OOMLAB_CACHE=" + t.TempDir(), "PATH=" + u.dir}
	u.oomlab(3, "run", "snappy").says("install Maven")
}

func TestAutoFallsBackToProcesses(t *testing.T) {
	u := newUser(t, "auto")
	u.env = []string{"DOCKER_HOST=unix://" + filepath.Join(built, "no.sock")}
	if run := u.oomlab(0, execArgs("--memory 256m", subject("", "")...)...).says("no Docker engine answers").run(); run.Runtime != "process" {
		t.Errorf("runtime %s", run.Runtime)
	}
	u.oomlab(3, "run", "snappy", "--runtime", "docker").says("no Docker engine answers")
}
