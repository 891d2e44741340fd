package kubetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// Engine makes the containers of a node that stands in for a kubelet.
type Engine interface {
	// Open begins a pod, which has the files of one Secret. The pod ends with ctx.
	Open(ctx context.Context, p *corev1.Pod, secret map[string][]byte) (Sandbox, error)
}

// Sandbox is one pod's containers.
type Sandbox interface {
	// Start gives either a function that waits for the container's end, or the reason why it cannot be made.
	Start(c corev1.Container) (wait func() corev1.ContainerStateTerminated, refused *corev1.ContainerStateWaiting)
	Exec(container string, command []string, stdin io.Reader, stdout, stderr io.Writer) (code int)
	Close()
}

// node does the part of a kubelet's work that oomlab can see: it reports pods' statuses, and serves exec.
type node struct {
	t      testing.TB
	plane  *ControlPlane
	engine Engine
	open   sync.Map // of sandboxes, by their pods' names
}

// AddNode registers a node with the label "node", whose value is its name.
func (c *ControlPlane) AddNode(t testing.TB, name string, engine Engine) {
	t.Helper()
	n := &node{t: t, plane: c, engine: engine}
	server := httptest.NewTLSServer(http.HandlerFunc(n.serveExec))
	c.Kubectl(t, fmt.Sprintf(`---
{apiVersion: v1, kind: Node,
 metadata: {name: %s, labels: {node: %[1]s, kubernetes.io/hostname: %[1]s, kubernetes.io/os: linux, kubernetes.io/arch: %s}},
 status: {allocatable: {cpu: "100", memory: 200Gi, pods: "500"}, addresses: [{type: Hostname, address: 127.0.0.1}],
  daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}`, name, runtime.GOARCH, portOf(server.Listener)), "create", "--validate=false", "--filename=-")

	changes, err := c.Client(t, "").Pods.Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0", FieldSelector: "spec.nodeName=" + name})
	must(t, err)
	var pods sync.WaitGroup
	t.Cleanup(func() {
		pods.Wait()
		server.Close()
	})
	pods.Go(func() {
		stops := map[types.UID]context.CancelFunc{}
		for change := range changes.ResultChan() {
			p, isPod := change.Object.(*corev1.Pod)
			if !isPod {
				continue
			}
			if change.Type == watch.Added {
				ctx, stop := context.WithCancel(t.Context())
				stops[p.UID] = stop
				pods.Go(func() { n.keep(ctx, p) })
			}
			if p.DeletionTimestamp != nil || change.Type == watch.Deleted {
				stops[p.UID]()
			}
		}
	})
}

// keep runs a pod until it is deleted. It drops the errors of requests, which come when the pod has gone.
func (n *node) keep(ctx context.Context, p *corev1.Pod) {
	client := n.plane.Client(n.t, p.Namespace)
	defer func() {
		_ = client.Pods.Delete(n.t.Context(), p.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	}()
	i := slices.IndexFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Secret != nil })
	secret, err := client.Secrets.Get(ctx, p.Spec.Volumes[i].Secret.SecretName, metav1.GetOptions{})
	for err != nil {
		if ctx.Err() != nil {
			return
		}
		time.Sleep(100 * time.Millisecond)
		secret, err = client.Secrets.Get(ctx, p.Spec.Volumes[i].Secret.SecretName, metav1.GetOptions{})
	}
	sandbox, err := n.engine.Open(ctx, p, secret.Data)
	if err != nil {
		n.t.Errorf("the node cannot begin a pod: %v", err)
		return
	}
	defer sandbox.Close()
	n.open.Store(p.Name, sandbox)
	defer n.open.Delete(p.Name)

	r := &reporter{pod: p.Name, send: func(patch []byte) {
		_, _ = client.Pods.Patch(ctx, p.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	}}
	r.run(sandbox, p)
	<-ctx.Done()
}

// reporter starts a pod's containers in a kubelet's order.
type reporter struct {
	pod    string
	mu     sync.Mutex
	status corev1.PodStatus
	send   func(patch []byte)
}

func (r *reporter) run(sandbox Sandbox, p *corev1.Pod) {
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		c.SecurityContext.RunAsUser = cmp.Or(c.SecurityContext.RunAsUser, p.Spec.SecurityContext.RunAsUser)
	}
	for _, c := range p.Spec.InitContainers {
		wait := r.start(sandbox, c, &r.status.InitContainerStatuses)
		if wait == nil || wait() != 0 {
			return
		}
	}
	for _, c := range p.Spec.Containers {
		wait := r.start(sandbox, c, &r.status.ContainerStatuses)
		if wait != nil {
			go wait()
		}
	}
}

func (r *reporter) start(sandbox Sandbox, c corev1.Container, list *[]corev1.ContainerStatus) func() int32 {
	wait, refused := sandbox.Start(c)
	if refused != nil {
		r.report(c, list, corev1.ContainerState{Waiting: refused})
		return nil
	}
	r.report(c, list, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	return func() int32 {
		end := wait()
		r.report(c, list, corev1.ContainerState{Terminated: &end})
		return end.ExitCode
	}
}

func (r *reporter) report(c corev1.Container, list *[]corev1.ContainerStatus, state corev1.ContainerState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = slices.DeleteFunc(*list, func(s corev1.ContainerStatus) bool { return s.Name == c.Name })
	*list = append(*list, corev1.ContainerStatus{Name: c.Name, Image: c.Image, ImageID: r.imageID(c.Image), State: state})
	if len(r.status.ContainerStatuses) > 0 {
		r.status.Phase = corev1.PodRunning
	}
	patch, _ := json.Marshal(map[string]corev1.PodStatus{"status": r.status})
	r.send(patch)
}

// imageID is another in each pod for an image whose name has "moving".
func (r *reporter) imageID(image string) string {
	if strings.Contains(image, "moving") {
		return image + "@sha256:" + r.pod
	}
	return image + "@sha256:0"
}

// serveExec speaks version 4 of the protocol at /exec/NAMESPACE/POD/CONTAINER, always with three streams and one for the status.
func (n *node) serveExec(w http.ResponseWriter, r *http.Request) {
	path := strings.Split(r.URL.Path, "/")
	sandbox, found := n.open.Load(path[3])
	if !found {
		http.NotFound(w, r)
		return
	}
	_, err := httpstream.Handshake(r, w, []string{"v4.channel.k8s.io"})
	if err != nil {
		return
	}
	const kinds = 4
	arrived := make(chan httpstream.Stream, kinds)
	conn := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(s httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			arrived <- s
		}()
		return nil
	})
	if conn == nil {
		return
	}
	defer func() { _ = conn.Close() }()
	streams := map[string]httpstream.Stream{}
	for range kinds {
		select {
		case s := <-arrived:
			streams[s.Headers().Get(corev1.StreamType)] = s
		case <-conn.CloseChan():
			return
		}
	}
	code := sandbox.(Sandbox).Exec(path[4], r.URL.Query()["command"], streams["stdin"], streams["stdout"], streams["stderr"])
	status := `{"status": "Success"}`
	if code != 0 {
		status = fmt.Sprintf(`{"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": [{"reason": "ExitCode", "message": "%d"}]}}`, code)
	}
	_, _ = io.WriteString(streams["error"], status)
}
