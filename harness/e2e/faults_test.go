package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"oomlab/harness/internal/evidence"
)

func TestTwoRunsAtOnceOnAColdCache(t *testing.T) {
	t.Parallel()
	u := newUser(t, "docker")
	u.env = []string{"OOMLAB_CACHE=" + filepath.Join(t.TempDir(), "my cache")}
	args := []string{"run", "snappy", "--case", "max-direct-memory", "--trials", "1"}
	one, other := u.start(args...), u.start(args...)
	if a, b := one.finish(0).run(), other.finish(0).run(); a.ID == b.ID {
		t.Errorf("both were stored as %s", a.ID)
	}
	if builds := strings.Count(one.stderr.String()+other.stderr.String(), "building the workload snappy"); builds != 1 {
		t.Errorf("built %d times\n%s\n%s", builds, one, other)
	}
	u.storedFilesAreWhole()
}

// mount puts a tmpfs on a folder, for this user's oomlab alone.
func (u *user) mount(dir, options string) {
	u.t.Helper()
	needRoot(u.t)
	u.tool("mkdir", "-p", dir)
	u.wrapper = []string{"unshare", "--mount", "sh", "-c", `mount -t tmpfs -o "$0" none "$1" && shift && exec "$@"`, options, dir}
}

// gaveNoVerdict is for a run that could not be finished.
func (s *session) gaveNoVerdict() {
	s.t.Helper()
	if s.stdout.String() != "" {
		if run := s.run(); run.Verdict != "" || len(run.Cases) > 0 && len(run.Cases[0].Trials) > 0 {
			s.t.Errorf("there is a verdict or an outcome\n%s", s)
		}
	}
}

func TestDiskFaultsAreExit3(t *testing.T) {
	inEachRuntime(t, func(t *testing.T, u *user) {
		u.mount("results", "ro")
		u.oomlab(3, execArgs("--memory 64m", "true")...).says("cannot write results", "read-only").gaveNoVerdict()

		u.mount("results", "size=64k")
		u.oomlab(3, execArgs("--memory 64m", "sh", "-c", "yes | head -c 200000")...).says("cannot write results", "no space left").gaveNoVerdict()

		u.wrapper = nil
		u.oomlab(3, execArgs("--memory 64m", "sh", "-c", "head -c 9 /dev/zero > /dev/full")...).says("ran out of disk").gaveNoVerdict()
	})
	t.Run("scratch", func(t *testing.T) {
		u := newUser(t, "process")
		u.mount(filepath.Join(u.cache(), "scratch"), "size=1m")
		u.oomlab(3, "run", "snappy", "--case", "max-direct-memory", "--trials", "1").says("is full").gaveNoVerdict()
	})
}

func TestADetachedChildIsMeasuredAndEnded(t *testing.T) {
	inEachRuntime(t, func(t *testing.T, u *user) {
		// Its own session, no parent and an empty environment.
		const detach = "(setsid env -i $(command -v java) -XX:MaxDirectMemorySize=1g -cp classes Subject ignore-term "
		u.oomlab(1, execArgs("--memory 192m", "sh", "-c", detach+"direct=300 sleep=600000 &); sleep 60")...).trial(evidence.PmemKill)
		// In a container, only the probe can tell that a JVM was left running.
		probed := strings.Replace(detach, "env -i", `env -i "JAVA_TOOL_OPTIONS=$JAVA_TOOL_OPTIONS"`, 1)
		const wait = "say=up sleep=600000 >up &); until [ -s up ]; do sleep 0.05; done"
		u.oomlab(1, execArgs("--memory 192m", "sh", "-c", probed+wait)...).trial(evidence.Crashed)
		if strings.Contains(u.tool("ps", "-eo", "args"), "Subject ignore-term") {
			t.Error("a detached JVM is still running")
		}
	})
}

func TestAFloodKeepsItsHeadTailAndEvidence(t *testing.T) {
	inEachRuntime(t, func(t *testing.T, u *user) {
		u.write("flood.sh", `flood() { yes 'a line of no interest at all' | head -n 1000000; }
echo the head; flood
java -XX:MaxDirectMemorySize=4m -cp classes Subject in-worker direct=8 2>&1
flood; head -c 20000000 /dev/zero; echo; echo the tail
`)
		u.write("s.yaml", "version: 1\nworkload: {command: sh flood.sh}\nmemory: 256m\ntrials: 1\ncases: [{name: only, expect: direct-oom}]\n")
		trial := u.oomlab(0, "run", "s.yaml").trial(evidence.DirectOOM)
		log := u.read("results/latest", trial.Folder, "output.log")
		if len(log) > 2*mib || !strings.Contains(log[:1000], "the head\n") || !strings.HasSuffix(log, "the tail\n") ||
			!strings.Contains(log, "java.lang.OutOfMemoryError") || !strings.Contains(log, "Bits.reserveMemory") {
			t.Errorf("kept %d bytes, from %.40q to %q", len(log), log, log[len(log)-40:])
		}
	})
}

func TestAUserWhoIsNotRoot(t *testing.T) {
	needRoot(t)
	inEachRuntime(t, func(t *testing.T, u *user) {
		args := []string{"run", "snappy", "--case", "default", "--trials", "1"}
		u.oomlab(0, append(args, "--results", t.TempDir())...)
		// Maven's settings are root's, so this user is handed the built jars.
		cache := filepath.Join(u.dir, "my cache")
		u.tool("mkdir", cache)
		u.tool("cp", "-R", filepath.Join(u.cache(), "jars"), cache)
		u.tool("chown", "-R", "65534:65534", ".")
		u.tool("chmod", "a+x", "..", "../..")
		u.env = []string{"OOMLAB_CACHE=" + cache, "HOME=" + u.dir}
		u.wrapper = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
		if u.runtime == "docker" {
			u.oomlab(3, args...).says("may not use the Docker engine")
			u.wrapper[3] = "--groups=" + u.tool("stat", "-Lc", "%g", u.socket())
		}
		u.oomlab(0, args...).trial(evidence.PmemKill)

		u.oomlab(0, execArgs("--memory 64m", "sh", "-c", "echo > made")...)
		made, err := os.Stat(filepath.Join(u.dir, "made"))
		must(t, err)
		if uid := made.Sys().(*syscall.Stat_t).Uid; uid != 65534 {
			t.Error("the workload's file belongs to user " + strconv.Itoa(int(uid)))
		}
	})
}
