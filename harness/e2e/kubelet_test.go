//go:build vm

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/kube/kubetest"
	"oomlab/harness/internal/result"
)

// realNode is a cluster whose one node is the guest of "make test-vm".
type realNode struct {
	cluster
	app, root, noShell string // images
	stop               func()
}

// TestKubelet runs on this machine, as the control plane does. Only the kubelet
// and the pods are in the guest. It is emulated, so its limits of time are long.
func TestKubelet(t *testing.T) {
	node := bootNode(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, realNode)
	}{
		{"streams", func(t *testing.T, r realNode) { testPodStreams(t, r.cluster) }},
		{"outcomes", func(t *testing.T, r realNode) { testPodOutcomes(t, r.cluster) }},
		{"snappy", testPodSnappy}, {"gate", testPodGate},
		{"service", func(t *testing.T, r realNode) { testPodService(t, r.cluster) }},
		{"deleted-pod", testDeletedPod}, {"killed-harness", testKilledHarness},
		{"images", testPodImages}, {"refusals", testKubeletRefusals}, {"evicted-pod", testEvictedPod}, {"quick-kills", testQuickKills},
		{"unseen-end", testUnseenEnd},
		{"parallel", testPodsInParallel}, {"lost-node", testLostNode},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, node) })
	}
}

func bootNode(t *testing.T) realNode {
	r := realNode{cluster: startCluster(t, "nodelifecycle", "taint-eviction-controller")}
	r.node, r.base = "localhost", baseImage(t)
	r.flags = []string{"--pending-timeout", "10m"}
	u := newUser(t, "docker")
	tagged := func(name string, instructions ...string) string {
		// The guest keeps its images, and loads them again only when this name is new to it.
		tag := fmt.Sprintf("oomlab-test-%s:%.6x", name, sha256.Sum256(fmt.Append(nil, r.base, instructions, u.read("classes/Subject.class"))))
		u.tool("docker", "tag", u.image(instructions...), tag)
		return tag
	}
	pause := tagged("pause", `ENTRYPOINT ["bash", "-c", "while :; do sleep 100000 & wait; done"]`)
	r.app = tagged("app", "USER 1234", "ENV JAVA_TOOL_OPTIONS=-Xss300k", "WORKDIR /app",
		`ENTRYPOINT ["sh", "-c", "echo uid $(id -u) in $PWD; exec java -Xint $JAVA_OPTS Subject \"$0\""]`, `CMD ["say=argument"]`)
	r.root, r.noShell = tagged("root"), tagged("no-shell", "USER 1234", "ENV PATH=/oomlab/jdk/bin")

	payload := t.TempDir()
	u.tool("docker", "save", "--output", filepath.Join(payload, "images.tar"), r.base, pause, r.app, r.root, r.noShell)
	u.tool("cp", kubetest.Tool("kubelet"), payload)
	must(t, os.WriteFile(filepath.Join(payload, "images.names"), []byte(strings.Join([]string{pause, r.app, r.root, r.noShell}, "\n")), 0o600))
	must(t, os.WriteFile(filepath.Join(payload, "kubeconfig"), []byte(r.Kubeconfig(t, kubetest.Admin, "default", r.Port)), 0o600))

	var log buffer
	guest := exec.Command("../../scripts/vm/node", payload, strconv.Itoa(r.Port), strconv.Itoa(kubetest.FreePort(t)))
	guest.Stdout, guest.Stderr, guest.WaitDelay = &log, &log, time.Minute
	must(t, guest.Start())
	ended := make(chan struct{})
	go func() { _ = guest.Wait(); close(ended) }()
	r.stop = sync.OnceFunc(func() { _ = guest.Process.Signal(syscall.SIGTERM); <-ended })
	t.Cleanup(func() {
		r.stop()
		if text := log.String(); t.Failed() {
			t.Logf("the end of the node's log:\n%s", text[max(len(text)-4000, 0):])
		}
	})
	const ready = `--output=jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}`
	for r.Kubectl(t, "", "get", "nodes", ready) != "True" {
		select {
		case <-ended:
			t.Fatal("the node has ended")
		case <-time.After(5 * time.Second):
		}
	}
	return r
}

// The cgroup is removed within moments of such a kill, and the kubelet misses some of them.
func testQuickKills(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.write("s.yaml", `version: 1
memory: 32m
enforce: cgroup
workload: {command: tail /dev/zero}
cases:
  - {name: first-process, expect: cgroup-oom}
  - {name: child, workload: {command: [sh, -c, "tail /dev/zero; exit 0"]}, expect: cgroup-oom}
`)
	witnesses := map[string]int{}
	for _, c := range n.oomlab(0, "run", "s.yaml", "--trials", "10", "--parallel", "2", "--no-probe").run().Cases {
		for _, trial := range c.Trials {
			var ev evidence.Trial
			must(t, json.Unmarshal([]byte(n.read("results/latest", trial.Folder, "evidence.json")), &ev))
			witnesses[strings.Join(ev.KernelOOM.Sources, " and ")]++
		}
	}
	t.Log(witnesses)
}

// The monitor is stopped while the workload ends, as it can be on a busy node. The cgroup has then gone unread.
func testUnseenEnd(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	for command, outcome := range map[string]evidence.Outcome{"tail /dev/zero": evidence.CgroupOOM, "exit 137": evidence.Crashed} {
		script := "echo begun >&2; until [ -e go ]; do sleep 1; done; " + command
		s := n.start(execArgs("--memory 64m --enforce cgroup --no-probe", "sh", "-c", script)...).await("begun")
		inMonitor := []string{"exec", n.awaitWorkload(s, isRunning).Name, "--container=monitor", "--", "bash", "-c"}
		n.kubectl("", append(inMonitor, `kill -STOP $(grep -lzx monitor /proc/[0-9]*/cmdline | cut -d/ -f3 | sort -n | head -1) && touch "$0/go"`, n.dir)...)
		n.awaitWorkload(s, hasEnded)
		n.kubectl("", append(inMonitor, "kill -CONT -1")...)
		folder := s.finish(1).trial(outcome).Folder
		if noticed := strings.Contains(n.read("results/latest", folder, "evidence.json"), "memory.events notice"); noticed != (outcome == evidence.CgroupOOM) {
			t.Errorf("after %s, the notice is a witness: %t", command, noticed)
		}
	}
}

func testPodImages(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	trial := n.oomlab(0, "exec", "--memory", "256m", "--image", r.app, "--cpus", "1", "--set", "Xmx=48m").
		says("uid 1234 in /app", "argument").trial(evidence.Completed)
	if j := trial.JVM; j == nil || j.CPUs != 1 || !slices.Contains(j.Arguments, "-Xss300k") || !slices.Contains(j.Arguments, "-Xmx48m") {
		t.Errorf("the JVM: %+v", j)
	}
	n.oomlab(3, execArgs("--memory 64m --image "+r.root, "id", "-u")...).says("the image's user is root", "violates PodSecurity")
	r.newTenant(t, "baseline").oomlab(0, execArgs("--memory 64m --image "+r.root, "id")...).says("uid=0")

	version := execArgs("--memory 128m --no-probe --image "+r.noShell, "java", "-Xint", "-version")
	n.oomlab(3, version...).says("needs sh, cat, chmod and sleep")
	n.template("initContainers: [{name: files, image: " + strconv.Quote(r.base) + "}]")
	n.oomlab(0, version...).says("Runtime Environment")
}

func testKubeletRefusals(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.write("user.yaml", "spec: {securityContext: {runAsUser: 1000}}")
	// The node is told to ask no registry.
	n.template("containers: [{name: workload, imagePullPolicy: Never}]")
	n.oomlab(3, execArgs("--memory 64m --image oomlab-test-absent:1", "true")...).says("oomlab-test-absent:1 cannot be pulled")
	n.oomlab(3, execArgs("--memory 64m", "no-such-program")...).says("no-such-program", "name an image that has it").gaveNoVerdict()
	n.oomlab(3, "exec", "--memory", "64m", "--image", r.base, "--pod-template", "user.yaml").says("has no entrypoint").gaveNoVerdict()
	n.template("volumes: [{name: data, configMap: {name: absent}}]\n  containers: [{name: workload, volumeMounts: [{name: data, mountPath: /data}]}]")
	n.writeScenario("id")
	checkWaits(n, "the node localhost has not started a trial's pod (FailedMount")
}

func testPodGate(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.writeScenario("java -Xint -XX:+UseSerialGC -cp classes Subject heap=24")
	n.write("old.options", "-Xmx64m\n")
	n.write("new.options", "-Xmx16m\n")
	run := n.oomlab(1, "gate", "s.yaml", "--baseline", "old.options", "--candidate", "new.options", "--trials", "2", "--parallel", "2").run()
	if run.Verdict != result.Fail || run.Cases[0].Trials[1].Outcome != evidence.Completed || run.Cases[1].Trials[1].Outcome != evidence.HeapOOM {
		t.Errorf("the gate's verdict is %s, with these cases: %+v", run.Verdict, run.Cases)
	}
}

func testPodSnappy(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	for _, c := range n.oomlab(0, "run", "snappy", "--trials", "1", "--timeout", "30m", oneCompiler).run().Cases {
		if c.Skipped != "" {
			t.Fatalf("%s was skipped: %s", c.Name, c.Skipped)
		}
		t.Logf("%s: %s in %.0f s", c.Name, c.Trials[0].Outcome, c.Trials[0].Seconds)
	}
}

func testDeletedPod(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.writeScenario("sleep 30")
	s := n.start("run", "s.yaml", "--no-probe")
	n.kubectl("", "delete", "pod", n.awaitWorkload(s, isRunning).Name, "--wait=false")
	checkRetaken(s, "the pod was deleted")
	n.awaitEmpty()
}

// The kubelet kills the containers of a pod that has written too much, and only then says why.
func testEvictedPod(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.template("volumes: [{name: data, emptyDir: {sizeLimit: 1Mi}}]\n  containers: [{name: workload, volumeMounts: [{name: data, mountPath: /data}]}]")
	n.writeScenario(`[sh, -c, "head -c 5000000 /dev/zero >/data/file; sleep 3000"]`)
	s := n.start("run", "s.yaml", "--no-probe")
	s.await("run again").says("ended the pod (Evicted").signal(syscall.SIGINT).finish(130)
	if trials := n.read("results/latest/run.json"); strings.Contains(trials, `"outcome": "crashed"`) {
		t.Errorf("the eviction became an outcome:\n%s", trials)
	}
}

func testKilledHarness(t *testing.T, r realNode) {
	checkCleanup(r.newTenant(t, "restricted"), "sleep 3000")

	// With no clean, the cluster removes the Job. The test only brings its deadline nearer.
	n := r.newTenant(t, "restricted")
	n.writeScenario("sleep 3000")
	s := n.start("run", "s.yaml", "--no-probe")
	job := n.awaitWorkload(s, isRunning).Labels["oomlab.job"]
	kubetest.Until(t, "the live harness has moved the deadline", func() bool { return *n.jobs()[0].Spec.ActiveDeadlineSeconds > 1000 })
	<-s.signal(syscall.SIGKILL).ended
	n.kubectl("", "patch", "job", job, "--patch", `{"spec": {"activeDeadlineSeconds": 1}}`)
	n.awaitEmpty()
}

// This measures, and does not fail for the ratio.
func testPodsInParallel(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.writeScenario("sleep 60")
	seconds := func(parallel string) float64 {
		start := time.Now()
		run := n.oomlab(0, "run", "s.yaml", "--trials", "8", "--parallel", parallel).run()
		if len(run.Cases[0].Trials) != 8 {
			t.Errorf("%d trials ran", len(run.Cases[0].Trials))
		}
		return time.Since(start).Seconds()
	}
	one, four := seconds("1"), seconds("4")
	t.Logf("eight trials of 60 s: %.0f s one by one, %.0f s with --parallel 4. The ratio is %.2f, and its target 0.4", one, four, four/one)
}

func testLostNode(t *testing.T, r realNode) {
	n := r.newTenant(t, "restricted")
	n.writeScenario("sleep 3000")
	s := n.start("run", "s.yaml", "--no-probe")
	n.awaitWorkload(s, isRunning)
	r.stop()
	lost := time.Now()
	s.await("the node localhost was lost")
	t.Logf("named after %.0f s", time.Since(lost).Seconds())
	s.await("cannot be scheduled").signal(syscall.SIGINT).finish(130).gaveNoVerdict()
}
