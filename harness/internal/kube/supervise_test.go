package kube

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/runner"
	"oomlab/harness/internal/trial"
)

// TestEachFaultIsNamedInItsTime holds docs/kubernetes.md to its table. The clock is simulated.
func TestEachFaultIsNamedInItsTime(t *testing.T) {
	const (
		filesDone = "initContainerStatuses: [{name: files, state: {terminated: {exitCode: 0}}}]\n"
		working   = filesDone + "containerStatuses: [{name: workload, state: {running: {}}}, {name: monitor, state: {running: {}}}]\n"
		killed    = filesDone + "containerStatuses: [{name: workload, state: {terminated: {exitCode: 137}}}, {name: monitor, state: "
		unplaced  = "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no room}]"
	)
	for _, c := range []struct {
		status  string
		others  time.Duration // for which another trial of ours runs
		offline bool
		want    string
		taken   bool
		after   time.Duration
	}{
		{status: unplaced, want: "cannot be scheduled (Unschedulable: no room)", after: 2 * time.Minute},
		{status: unplaced, others: time.Hour, want: "cannot be scheduled", after: time.Hour + 2*time.Minute},
		{status: working, offline: true, want: "could not be reached for 10 minutes", after: 10 * time.Minute},
		{status: working, want: "no progress", after: 15*time.Minute + explainLimit},
		{status: working + "conditions: [{type: Ready, status: 'False'}, {type: ContainersReady, status: 'True'}]", want: "the node a was lost", taken: true, after: 30 * time.Second},
		{status: killed + "{running: {}}}]\nconditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler}]", want: "preempted", taken: true},
		{status: killed + "{terminated: {exitCode: 255, reason: Unknown}}}]", want: "lost the pod's containers", taken: true},
		{status: killed + "{terminated: {exitCode: 143}}}]", want: "monitor ended too early", after: 15 * time.Second},
		{status: killed + "{terminated: {exitCode: 137, reason: OOMKilled}}}]", want: "the monitor ran out of memory"},
		{status: "phase: Failed\nreason: OutOfmemory", want: "the node a ended the pod (OutOfmemory)", taken: true},
		{status: "initContainerStatuses: [{name: files, state: {terminated: {exitCode: 128, reason: StartError}}}]", want: "needs sh, cat"},
		{status: "initContainerStatuses: [{name: files, image: i, state: {waiting: {reason: ImagePullBackOff}}}]", want: "i cannot be pulled", after: 30 * time.Second},
		{status: "phase: Failed\ninitContainerStatuses: [{name: theirs, state: {terminated: {exitCode: 2}}}]", want: "container theirs ended with exit code 2"},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "a", Containers: []corev1.Container{{Name: pod.Workload}, {Name: pod.Monitor}}}}
			if c.status == unplaced {
				p.Spec.NodeName = ""
			}
			if err := yaml.UnmarshalStrict([]byte(c.status), &p.Status); err != nil {
				t.Fatal(err)
			}
			cluster := &Cluster{Progress: io.Discard, options: Options{PendingTimeout: DefaultPendingTimeout}, client: offlineClient(t), pods: &watcher{}}
			a := cluster.newAttempt(plan{task: pod.Task{Spec: &trial.Spec{Timeout: 5 * time.Minute}}})
			a.created, cluster.pods.views = time.Now(), map[string]view{a.name: {pod: p}}
			if c.offline {
				cluster.pods.setOutage(io.EOF)
			}
			if c.others > 0 {
				seat := cluster.seats.take("b")
				time.AfterFunc(c.others, func() { cluster.seats.leave(seat) })
			}
			err := a.supervise(t.Context())
			_, taken := errors.AsType[runner.TakenAway](err)
			late := time.Since(a.created) - c.after
			if !strings.Contains(err.Error(), c.want) || taken != c.taken || late < 0 || late > time.Second {
				t.Errorf("%s\ngives %v (taken away: %t) after %s", c.status, err, taken, time.Since(a.created))
			}
		})
	}
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("no network")
}

func offlineClient(t *testing.T) *Client {
	t.Helper()
	client, err := NewClient(&rest.Config{Host: "https://cluster.invalid", Transport: noNetwork{}}, "test")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestOutputIsPassedOnInWholeLines(t *testing.T) {
	var writes recorded
	var o output
	o[0].to = &writes
	for _, part := range []string{"pass", "word=1\nsec", "ond\nthird\nla", "st"} {
		_, _ = o[0].Write([]byte(part))
	}
	o.flush()
	if got := strings.Join(writes, "|"); got != "password=1\n|second\nthird\n|last" || o.offsets() != (pod.Offsets{28, 0}) {
		t.Errorf("the writes are %q, at %v", got, o.offsets())
	}
}

type recorded []string

func (r *recorded) Write(p []byte) (int, error) {
	*r = append(*r, string(p))
	return len(p), nil
}
