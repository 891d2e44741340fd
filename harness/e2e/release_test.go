package e2e

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

// unpackRelease makes this machine's archive, and returns the binary in it.
func unpackRelease(t *testing.T) string {
	const platform = runtime.GOOS + "-" + runtime.GOARCH
	const name = "oomlab-test-" + platform
	dist := t.TempDir()
	for _, command := range [][]string{
		{"make", "-C", "../..", "dist", "PLATFORMS=" + platform, "VERSION=test", "DIST=" + dist, "OOMLAB=" + filepath.Join(dist, "builder")},
		{"tar", "-C", dist, "-xzf", filepath.Join(dist, name+".tar.gz")},
	} {
		output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
	return filepath.Join(dist, name, "oomlab")
}

// loseTools leaves oomlab no program on its PATH, and an empty cache.
func (u *user) loseTools() {
	u.env = []string{"PATH=" + u.t.TempDir(), "JAVA_HOME=", "OOMLAB_CACHE=" + u.t.TempDir()}
}

func TestAReleaseNeedsNoJDKAndNoMaven(t *testing.T) {
	release := unpackRelease(t)

	t.Run("a command", func(t *testing.T) {
		u := newUser(t, "process")
		java := u.tool("sh", "-c", "command -v java") // only the workload knows where it is
		u.program = release
		u.loseTools()
		s := u.oomlab(0, execArgs("--memory 256m", "/bin/sh", "-c", `exec "$0" -cp classes Subject`, java)...)
		if s.trial(evidence.Completed).PeakHeap == nil {
			t.Errorf("no figures came from the probe\n%s", s)
		}
		u.oomlab(0, "doctor", "--runtime", "process").says("limited", "install a JDK")
	})

	t.Run("an image", func(t *testing.T) {
		u := newUser(t, "docker")
		image := u.image(`ENTRYPOINT ["java", "-cp", "/app", "Subject", "heap=24", "sleep=200"]`)
		u.program = release
		u.loseTools()
		u.write("s.yaml", "version: 1\nworkload: {image: '"+image+"'}\nmemory: 256m\nsettings_files: [small.options]\n")
		u.write("large.options", optionsFile("-Xmx64m -XX:+UseSerialGC"))
		u.write("small.options", optionsFile("-Xmx16m -XX:+UseSerialGC"))

		u.oomlab(1, strings.Fields("gate s.yaml --baseline large.options --candidate small.options --trials 1")...).fails("completes", evidence.HeapOOM)

		s := u.diagnose("s.yaml", "--trials", "1")
		found := s.run()
		if found.Cause != evidence.HeapTooSmall || !slices.ContainsFunc(found.Remedies, func(r result.Remedy) bool { return r.Proven }) {
			t.Errorf("cause %s, remedies %+v\n%s", found.Cause, found.Remedies, s)
		}

		// So short a program spends much of its time in GC, whatever its heap.
		s = u.oomlab(0, strings.Fields("size s.yaml --trials 1 --max-slowdown 100%")...)
		choice := s.run().Size.Choice
		if choice.Saving <= 0 || !strings.Contains(choice.Paste, "-Xmx") {
			t.Errorf("%+v\n%s", choice, s)
		}
	})
}
