package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/kube/kubetest"
	"oomlab/harness/internal/pod"
)

// TestKubernetes has a real control plane, and no kubelet. One node replays a
// recording, and the other makes its pods of Docker containers. kubelet_test.go has a real node.
func TestKubernetes(t *testing.T) {
	c := startCluster(t).withReplay(t, subject(smallJVM, "heap=4"))
	inDocker := c.withDocker(t)
	together(t, c, map[string]func(*testing.T, cluster){
		"objects": testObjects, "role": testRole, "pod-security": testPodSecurity, "refusals": testRefusals, "quota": testQuota,
		"taken-away": testTakenAway, "cleanup": testCleanup, "lost-connection": testLostConnection,
		"containers":  func(t *testing.T, _ cluster) { testPodOutcomes(t, inDocker) },
		"streams":     func(t *testing.T, _ cluster) { testPodStreams(t, inDocker) },
		"killed-load": func(t *testing.T, _ cluster) { testKilledLoad(t, inDocker) },
		"late-input":  func(t *testing.T, _ cluster) { testLateInput(t, inDocker) },
	})
}

func testObjects(t *testing.T, c cluster) {
	const password = "correct-horse-battery"
	n := c.newTenant(t, "restricted")
	n.template("tolerations: [{key: batch, operator: Exists}]\n  imagePullSecrets: [{name: registry}]")
	n.writeScenario("java -Ddb.password=" + password + " Subject, ready: up, load: echo")
	release := n.hold()
	s := n.start("run", "s.yaml", "--enforce", "cgroup", "--set", "env:API_TOKEN="+password)
	p := n.awaitWorkload(s, isRunning)
	job := n.jobs()[0]
	secret, err := n.admin.Secrets.Get(t.Context(), job.Name, metav1.GetOptions{})
	must(t, err)
	release()

	public, err := json.Marshal([]metav1.Object{&job, &p})
	must(t, err)
	var names []string
	for _, container := range p.Spec.Containers {
		names = append(names, fmt.Sprint(container.Name, " ", container.Resources.Limits.Memory()))
	}
	for what, holds := range map[string]bool{
		"the secret is in neither Job nor pod": !strings.Contains(string(public), password),
		"it is in the Secret":                  strings.Count(string(secret.Data[pod.TaskFile]), password) >= 2,
		"the Job owns the Secret":              secret.OwnerReferences[0].UID == job.UID,
		"the Job has a deadline and a TTL":     *job.Spec.ActiveDeadlineSeconds == 900 && *job.Spec.TTLSecondsAfterFinished == 60,
		"the cluster never runs a trial again": *job.Spec.BackoffLimit == 0 && p.Spec.RestartPolicy == corev1.RestartPolicyNever,
		"each container has its own limit":     slices.Equal(names, []string{"workload 256Mi", "monitor 256Mi", "load 1Gi"}),
		"the pod has no token":                 !strings.Contains(string(public), "serviceAccountToken"),
		"the template was applied":             p.Spec.Tolerations[0].Key == "batch" && p.Spec.ImagePullSecrets[0].Name == "registry",
	} {
		if !holds {
			t.Errorf("it is not so that %s:\n%s", what, public)
		}
	}
	trial := s.finish(0).trial(evidence.Completed)
	if trial.Node.Name != c.node || s.run().Runtime != "kubernetes" || strings.Contains(s.String()[len(s.cmd.String()):], password) {
		t.Errorf("the run has the wrong node or runtime, or shows the secret\n%s", s)
	}
	n.awaitEmpty()
}

func testRole(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	n.writeScenario("java Subject")
	n.user.oomlab(0, "doctor", "--runtime", "kubernetes").says("Kubernetes v1.", "namespace "+n.admin.Namespace, "has all that are needed")
	n.oomlab(3, "run", "s.yaml", "--namespace", "default").says("in the namespace default, this user may not create jobs", "kubernetes-role.yaml")
	n.oomlab(3, "run", "s.yaml", "--context", "other").says("kubeconfig", "other")
	n.user.oomlab(2, "clean", "--namespace", "default").says("--namespace needs --runtime kubernetes")
	if said := n.user.oomlab(0, "doctor").stdout.String(); strings.Contains(said, "Kubernetes") {
		t.Errorf("auto took the cluster:\n%s", said)
	}

	n.kubectl("", "patch", "role", "oomlab", "--type=json", `--patch=[{"op": "remove", "path": "/rules/2"}]`)
	n.user.oomlab(3, "doctor", "--runtime", "kubernetes").says("may not create pods/exec, get pods/exec.")
	line := c.NewLine(t)
	line.SetCut(true)
	n.connect(line.Port)
	n.oomlab(3, "run", "s.yaml").says("cannot use the Kubernetes API server at https://127.0.0.1")
	n.write("../kubeconfig", "")
	n.oomlab(3, "run", "s.yaml").says("no kubeconfig names a cluster")
}

func testPodSecurity(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	n.writeScenario("java Subject, image: root")
	n.oomlab(3, "run", "s.yaml").says("the image's user is root", "runAsUser", `violates PodSecurity "restricted`)
	n.template("securityContext: {runAsUser: 1000}")
	n.oomlab(0, "run", "s.yaml")

	n = c.newTenant(t, "baseline")
	n.writeScenario("java Subject, image: root")
	n.oomlab(0, "run", "s.yaml")
}

// checkWaits does not wait for the time limit, because a busy machine could reach that at an earlier step.
func checkWaits(n *tenant, reason string, details ...string) {
	n.start("run", "s.yaml").await("waiting, because " + reason).says(details...).signal(syscall.SIGINT).finish(130).gaveNoVerdict()
	n.awaitEmpty()
}

func testRefusals(t *testing.T, c cluster) {
	with := func(spec, workload string, check func(*tenant)) func(*testing.T, cluster) {
		return func(t *testing.T, c cluster) {
			n := c.newTenant(t, "restricted")
			n.template(spec)
			n.writeScenario("java Subject" + workload)
			check(n)
		}
	}
	refused := func(texts ...string) func(*tenant) {
		return func(n *tenant) { n.oomlab(3, "run", "s.yaml").says(texts...).gaveNoVerdict() }
	}
	together(t, c, map[string]func(*testing.T, cluster){
		"image":   with("", ", image: missing", refused("oomlab: the image missing cannot be pulled (ErrImagePull")),
		"account": with("serviceAccountName: absent", "", refused("the cluster refused the pod", `serviceaccount "absent" not found`)),
		"invalid": with("dnsPolicy: Never", "", refused("the cluster refused a Job", "dnsPolicy")),
		"tiny": with("", "", func(n *tenant) {
			n.oomlab(3, execArgs("--memory 8m --enforce cgroup", "true")...).says("needs a limit of at least 16 MiB").gaveNoVerdict()
		}),
		"cpu-limit": with("", "", func(n *tenant) {
			n.kubectl(`{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "team"},
				"spec": {"limits": [{"type": "Container", "default": {"cpu": "500m"}}]}}`, "create", "--filename=-")
			refused("gave the workload a CPU limit of 500m")(n)
			n.oomlab(0, execArgs("--memory 256m --cpus 1.5", "true")...)
		}),
		"moved-tag": with("", ", image: moving", refused("the image moving is sha256:", "name it by its digest")),
		"size": with("containers: [{name: monitor, resources: {limits: {memory: 900Gi}}}]", "", func(n *tenant) {
			checkWaits(n, "a trial's pod cannot be scheduled", "Insufficient memory")
		}),
		"kubelet": with("nodeName: absent", "", func(n *tenant) {
			n.oomlab(3, "run", "s.yaml", "--pending-timeout", "5s").says("oomlab: after 5s, ", "--pending-timeout").gaveNoVerdict()
		}),
	})
}

func testQuota(t *testing.T, c cluster) {
	withQuota := func(t *testing.T, hard string) *tenant {
		n := c.newTenant(t, "restricted")
		n.writeScenario("java Subject")
		n.kubectl("", "create", "quota", "team", "--hard", hard)
		kubetest.Until(t, "the quota is in force", func() bool {
			var quota corev1.ResourceQuota
			must(t, n.admin.Core.Get().Namespace(n.admin.Namespace).Resource("resourcequotas").Name("team").Do(t.Context()).Into(&quota))
			return len(quota.Status.Used) > 0
		})
		return n
	}
	full := func(hard string) func(*testing.T, cluster) {
		return func(t *testing.T, _ cluster) {
			checkWaits(withQuota(t, hard), "the namespace's quota has no room", "exceeded quota: team")
		}
	}
	together(t, c, map[string]func(*testing.T, cluster){
		"memory": full("limits.memory=100Mi"), "jobs": full("count/jobs.batch=0"),
		"one-at-a-time": func(t *testing.T, _ cluster) {
			run := withQuota(t, "pods=1").oomlab(0, "run", "s.yaml", "--trials", "2", "--parallel", "2").run()
			if len(run.Cases[0].Trials) != 2 {
				t.Errorf("%d trials ran", len(run.Cases[0].Trials))
			}
		},
	})
}

func testTakenAway(t *testing.T, c cluster) {
	setStatus := func(n *tenant, p corev1.Pod, status string) {
		_, err := n.admin.Pods.Patch(n.t.Context(), p.Name, types.StrategicMergePatchType, []byte(`{"status": `+status+`}`), metav1.PatchOptions{}, "status")
		must(n.t, err)
	}
	// Each of these is followed by a trial that completes. None may be read as the workload's own exit code 137.
	ways := map[string]func(*tenant, corev1.Pod){
		"the pod was deleted": func(n *tenant, p corev1.Pod) { n.kubectl("", "delete", "pod", p.Name, "--wait=false") },
		"the pod was evicted (EvictionByEvictionAPI": func(n *tenant, p corev1.Pod) {
			n.kubectl(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "`+p.Name+`"}}`,
				"create", "--filename=-", "--raw", "/api/v1/namespaces/"+p.Namespace+"/pods/"+p.Name+"/eviction")
		},
		"the node replay ended the pod (Evicted: low on memory": func(n *tenant, p corev1.Pod) {
			setStatus(n, p, `{"phase": "Failed", "reason": "Evicted", "message": "low on memory"}`)
		},
	}
	tests := map[string]func(*testing.T, cluster){}
	for reason, takeAway := range ways {
		tests[reason] = func(t *testing.T, c cluster) {
			n := c.newTenant(t, "restricted")
			n.writeScenario("java Subject")
			release := n.hold()
			s := n.start("run", "s.yaml")
			takeAway(n, n.awaitWorkload(s, isRunning))
			s.await("run again")
			release()
			checkRetaken(s, reason)
			n.awaitEmpty()
		}
	}
	together(t, c, tests)
}

func checkRetaken(s *session, reason string) {
	s.t.Helper()
	only := s.finish(0).run().Cases[0]
	if len(only.Trials) != 1 || len(only.Retaken) != 1 || !strings.HasPrefix(only.Retaken[0].Reason, reason) {
		s.t.Errorf("%d trials, and taken away: %v\n%s", len(only.Trials), only.Retaken, s)
	}
}

func testCleanup(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	n.hold()
	checkCleanup(n, "java Subject")
}

// checkCleanup needs a command that goes on running.
func checkCleanup(n *tenant, command string) {
	n.writeScenario(command)
	live, killed := n.start("run", "s.yaml", "--no-probe"), n.start("run", "s.yaml", "--no-probe")
	n.awaitWorkload(live, isRunning)
	orphan := n.awaitWorkload(killed, isRunning).Labels
	<-killed.signal(syscall.SIGKILL).ended
	// The stranger works on a clone of this machine.
	n.kubectl(`{"apiVersion": "batch/v1", "kind": "Job",
		"metadata": {"name": "theirs", "labels": {"oomlab.owner": "`+orphan["oomlab.owner"]+`", "oomlab.boot": "another"}},
		"spec": {"suspend": true, "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "i"}]}}}}`, "create", "--filename=-")

	n.user.oomlab(0, "clean", "--runtime", "kubernetes").says("removed Jobs: 1,")
	jobs := n.jobs()
	if len(jobs) != 2 || slices.ContainsFunc(jobs, func(j batchv1.Job) bool { return j.Name == orphan["oomlab.job"] }) {
		n.t.Fatalf("clean left %d Jobs, and should leave the live run's and the stranger's", len(jobs))
	}
	live.signal(syscall.SIGINT).finish(130)
	if jobs = n.jobs(); len(jobs) != 1 || jobs[0].Name != "theirs" {
		n.t.Fatalf("Ctrl-C left %d Jobs, and should leave only the stranger's", len(jobs))
	}
	n.kubectl("", "delete", "job", "theirs")
	n.awaitEmpty()
}

func testLostConnection(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	line := c.NewLine(t)
	n.connect(line.Port)
	n.writeScenario("java Subject")
	release := n.hold()
	s := n.start("run", "s.yaml")
	n.awaitWorkload(s, isRunning)
	line.SetCut(true)
	s.await("the connection to the API server is lost")
	release()
	n.awaitWorkload(s, hasEnded)
	line.SetCut(false)
	s.finish(0).trial(evidence.Completed)
	if retaken := s.run().Cases[0].Retaken; len(retaken) > 0 {
		t.Errorf("the finished trial was run again: %v", retaken)
	}
	n.awaitEmpty()
}

// testPodOutcomes runs on both kinds of node that have real containers.
func testPodOutcomes(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	java := func(steps string) string { return strings.Join(subject(smallJVM, steps), " ") }
	n.write("s.yaml", fmt.Sprintf(`version: 1
workload: {command: "true"}
memory: 96m
enforce: cgroup
trials: 1
cases:
  - {name: heap, workload: {command: %s}, expect: heap-oom}
  - {name: cgroup, workload: {command: %s}, expect: cgroup-oom}
  - {name: pmem, enforce: pmem, workload: {command: %s}, expect: pmem-kill}
  - {name: bare-137, workload: {command: [sh, -c, exit 137]}, expect: crashed}
`, java("in-worker heap=64"), java("direct=200"), java("direct=100 sleep=600000")))
	cases := n.oomlab(0, "run", "s.yaml", "--parallel", "2").run().Cases
	heap, bare := cases[0].Trials[0], cases[3].Trials[0]
	if heap.PeakHeap == nil || heap.PeakCharged < 16*mib || heap.Node.Name != c.node || heap.Node.Kernel == "" {
		t.Errorf("the heap trial lacks the probe's, the cgroup's or the node's figures: %+v", heap)
	}
	if bare.ExitCode != 137 || bare.PeakCharged > 16*mib {
		t.Errorf("the shell has exit code %d, and is charged %d bytes", bare.ExitCode, bare.PeakCharged)
	}
	t.Logf("a shell is charged %d bytes", bare.PeakCharged)
}

func testPodStreams(t *testing.T, c cluster) {
	const password = "correct-horse-battery"
	n := c.newTenant(t, "restricted")
	n.stdin = "from stdin\n"
	must(t, os.MkdirAll(filepath.Join(n.dir, "results/mine"), 0o755))
	n.write("results/mine/note.txt", "from a file\n") // beside the stored runs, which are not sent
	script := `cat - /dev/stdin results/*/*; echo '$(HOME) $$' $API_TOKEN; printf unfinished >&2; exit 7`
	s := n.oomlab(1, execArgs("--memory 64m --format text --set env:API_TOKEN="+password, "sh", "-c", script)...)
	if !strings.HasPrefix(s.stdout.String(), "from stdin\nfrom a file\n$(HOME) $$ ****\n") || !strings.Contains(s.stderr.String(), "unfinished") {
		t.Errorf("the streams are wrong\n%s", s)
	}
	s.says("code 7")
}

// Before the input begins, one pod is deleted and the next one's connection is cut.
func testLateInput(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	line := c.NewLine(t)
	n.connect(line.Port)
	n.wrapper = []string{"bash", "-c", `exec "$@" < <(exec 2>&-; while [ -e pod.yaml -a ! -e go ]; do sleep 0.1; done; echo late)`, "bash"}
	s := n.start(execArgs("--memory 64m", "sh", "-c", `echo begun; test "$(cat)" = late`)...).await("begun\n")
	n.kubectl("", "delete", "pod", n.awaitWorkload(s, isRunning).Name, "--wait=false")
	s.until("the second pod", func() bool { return strings.Count(s.stderr.String(), "begun\n") == 2 })
	line.SetCut(true)
	s.await("is lost")
	line.SetCut(false)
	n.write("go", "")
	checkRetaken(s, "the pod was deleted")
}

// The load's script hides the kill, and the service would pass without its load.
func testKilledLoad(t *testing.T, c cluster) {
	n := c.newTenant(t, "restricted")
	n.template("containers: [{name: load, resources: {limits: {memory: 32Mi}}}]")
	n.writeScenario(`[sh, -c, "echo up; sleep 600"], ready: up, load: [sh, -c, "tail /dev/zero; exit 0"]`)
	n.oomlab(3, "run", "s.yaml", "--no-probe").says("give the container load a larger limit").gaveNoVerdict()
}
