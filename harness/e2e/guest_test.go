//go:build vm

package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
	"oomlab/scenarios"
)

// These tests run inside the guest of "make test-vm", once for each engine. It
// is emulated, so nothing here may depend on how fast a JVM is.

// oneCompiler keeps the JVM from replacing a compiled method while another thread runs it.
// Under QEMU's two threads, that can crash it at the method's entry.
const oneCompiler = "--set=TieredStopAtLevel=1"

func TestGuestEngine(t *testing.T) {
	t.Run("doctor", func(t *testing.T) {
		newUser(t, "docker").oomlab(0, "doctor").says("cgroup v2", "the engine can start one", "the engine can set one")
	})
	// As with Docker Desktop or "podman machine", the container's processes cannot be seen.
	t.Run("other-kernel", func(t *testing.T) {
		needRoot(t)
		u := newUser(t, "docker")
		u.wrapper = []string{"unshare", "--pid", "--fork", "--mount-proc"}
		s := u.oomlab(0, execArgs("--memory 64m --enforce cgroup", "sleep", "20")...).says("RSS stands in")
		trial := s.trial(evidence.Completed)
		if trial.Measure != result.ByRSSStandIn || trial.PeakRSS < 100<<10 || trial.PeakRSS > 32*mib {
			t.Errorf("headroom follows %s, with a peak RSS of %d", trial.Measure, trial.PeakRSS)
		}
	})
	t.Run("service", func(t *testing.T) {
		u := newUser(t, "docker")
		networks := u.tool("docker", "network", "ls", "--format", "{{.Name}}")
		u.write("s.yaml", `version: 1
workload: {command: [sh, -c, "trap 'exit 0' TERM; cat /sys/fs/cgroup/cpu.max; echo up; sleep 3000 & wait"], ready: up, load: cat s.yaml}
memory: 64m
cpus: 1.5
trials: 1
cases: [{name: only}]
`)
		trial := u.oomlab(0, "run", "s.yaml").trial(evidence.Completed)
		output := u.read("results/latest", trial.Folder, "output.log")
		if !strings.Contains(output, "150000 100000") {
			t.Errorf("the CPU limit is not 1.5:\n%s", output)
		}
		after := u.tool("docker", "network", "ls", "--format", "{{.Name}}")
		if after != networks {
			t.Errorf("the engine's networks were %q, and are now %q", networks, after)
		}
	})
}

// The harness is stopped while the workload ends, as it can be on a busy machine. The cgroup has then gone unread.
func TestGuestUnseenEnd(t *testing.T) {
	end := func(t *testing.T, command string) *session {
		u := newUser(t, "docker")
		script := "sleep 3; echo begun >&2; until [ -e go ]; do sleep 1; done; " + command
		s := u.start(execArgs("--memory 64m --enforce cgroup --no-probe", "sh", "-c", script)...).await("begun")
		s.signal(syscall.SIGSTOP)
		u.write("go", "")
		s.until("the container's end", func() bool { return u.tool("docker", "ps", "--quiet") == "" })
		<-s.signal(syscall.SIGCONT).ended
		return s
	}
	t.Run("first-process", func(t *testing.T) { end(t, "exec tail /dev/zero").finish(1).trial(evidence.CgroupOOM) })
	t.Run("bare-137", func(t *testing.T) { end(t, "exit 137").finish(1).trial(evidence.Crashed) })
	t.Run("hidden-child", func(t *testing.T) {
		s := end(t, "tail /dev/zero; exit 0")
		// Docker reports this kill. Podman does not, and then the truth is not known.
		if s.cmd.ProcessState.ExitCode() == 3 {
			s.says("not known whether the kernel killed").gaveNoVerdict()
			return
		}
		s.finish(1).trial(evidence.CgroupOOM)
	})
}

// The cap is larger than the guest, so the guest's own OOM killer acts. This takes minutes, and runs only when asked for.
func TestGuestFullMachine(t *testing.T) {
	newUser(t, "docker").oomlab(3, execArgs("--enforce cgroup --memory 8g --timeout 20m", "tail", "/dev/zero")...).
		says("the machine ran out of memory").gaveNoVerdict()
}

func TestGuestOutcomes(t *testing.T) {
	const capped = "--enforce cgroup"
	for _, c := range []struct {
		name, flags string
		command     []string
		outcome     evidence.Outcome
	}{
		{"completed", "", subject(smallJVM, "heap=4"), evidence.Completed},
		{"heap", capped, subject(smallJVM, "in-worker heap=64"), evidence.HeapOOM},
		{"direct", capped, subject(smallJVM+" -XX:MaxDirectMemorySize=4m", "direct=8"), evidence.DirectOOM},
		{"metaspace", capped, subject(smallJVM+" -XX:MaxMetaspaceSize=4m", "classes=100000"), evidence.MetaspaceOOM},
		{"thread", capped, subject(smallJVM, "stack=1000000000"), evidence.ThreadOOM},
		{"pmem", "", subject(smallJVM, "direct=130 sleep=600000"), evidence.PmemKill},
		{"vmem", "--set yarn.nodemanager.vmem-check-enabled=true", subject(smallJVM, "sleep=600000"), evidence.VmemKill},
		{"cgroup", capped, subject(smallJVM, "direct=200"), evidence.CgroupOOM},
		{"cgroup-child", capped, []string{"sh", "-c", "tail /dev/zero; exit 0"}, evidence.CgroupOOM},
		{"timeout", "--timeout 2s", []string{"sleep", "3000"}, evidence.Timeout},
		{"bad-flag", "", subject("-XX:+NoSuchFlag", ""), evidence.StartFailure},
		{"bare-137", capped, []string{"sh", "-c", "exit 137"}, evidence.Crashed},
	} {
		t.Run(c.name, func(t *testing.T) {
			code := 1
			if c.outcome == evidence.Completed {
				code = 0
			}
			newUser(t, "docker").oomlab(code, execArgs("--memory 128m --timeout 20m "+c.flags, c.command...)...).trial(c.outcome)
		})
	}
}

func TestGuestHeadroom(t *testing.T) {
	for _, h := range holdings {
		t.Run(h.name, h.check)
	}
}

func TestGuestReproductions(t *testing.T) {
	for _, scenario := range []string{"shuffle", "snappy"} {
		t.Run(scenario, func(t *testing.T) {
			text, err := scenarios.FS.ReadFile(scenario + ".yaml")
			must(t, err)
			u := newUser(t, "docker")
			// Only the times and the compiler differ from the built-in scenario. Snappy has no progress line, and so cannot stall.
			slow := string(text)
			if scenario == "shuffle" {
				slow = regexp.MustCompile(`(?m)^  builtin: .*\n(  stall_after: .*\n)?`).ReplaceAllString(slow, "  builtin: shuffle\n  stall_after: 60s\n")
			}
			u.write("slow.yaml", slow)
			run := u.oomlab(0, "run", "slow.yaml", "--trials", "1", "--timeout", "30m", oneCompiler).run()
			for _, c := range run.Cases {
				if c.Skipped != "" {
					t.Fatalf("%s was skipped: %s", c.Name, c.Skipped)
				}
				t.Logf("%s: %s in %.0f s", c.Name, c.Trials[0].Outcome, c.Trials[0].Seconds)
			}
		})
	}
}
