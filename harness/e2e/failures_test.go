package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each failure and its fix run once, with little or no wait between requests. The soak runs every case in full.
func TestMoreFailures(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ scenario, cases, pause string }{
		{"netty", "never-released released", "0"},
		{"netty", "many-arenas two-arenas", "10"},
		{"gzip-leak", "never-closed closed", "0"},
		{"malloc-arenas", "many-arenas two-arenas", "10"},
		{"mapped-files", "mapped plain-reads", "3"},
		{"thread-stacks", "large-pool small-pool", "0"},
		{"ram-percentage", "cgroup-cap forty-percent", "0"},
		{"tez-shuffle", "default buffer-50", ""},
	} {
		t.Run(tt.scenario, func(t *testing.T) {
			args := []string{"run", tt.scenario, "--trials", "1"}
			for _, name := range strings.Fields(tt.cases) {
				args = append(args, "--case", name)
			}
			if tt.pause != "" {
				args = append(args, "--set", "param:pause-ms="+tt.pause)
			}
			u := newUser(t, "docker")
			explainAgrees(u, u.oomlab(0, args...).run())
		})
	}
}

func TestAWorkloadOfTheJDKAloneNeedsNoMavenAndOutlivesDamagedJars(t *testing.T) {
	t.Parallel()
	u := newUser(t, "process")
	must(t, os.Symlink(u.tool("sh", "-c", "command -v java"), filepath.Join(u.dir, "java")))
	u.env = []string{"OOMLAB_CACHE=" + t.TempDir(), "PATH=" + u.dir}
	args := strings.Fields("run gzip-leak --case closed --trials 1 --set param:requests=50")
	u.oomlab(0, args...)

	jars, _ := filepath.Glob(filepath.Join(u.cache(), "jars", "*", "*.jar"))
	if len(jars) != 2 {
		t.Fatalf("want the workload's jar and the probe's, got %v", jars)
	}
	for _, jar := range jars {
		must(t, os.Truncate(jar, 100))
	}
	run := u.oomlab(0, args...).says("damaged").run()
	if run.Cases[0].Trials[0].PeakHeap == nil {
		t.Error("the probe did not run")
	}
}
