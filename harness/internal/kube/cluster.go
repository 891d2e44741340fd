// Package kube runs each trial as a Job in a Kubernetes cluster. Package pod is the part that runs inside it.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/trial"
)

// DefaultPendingTimeout is how long a pod may wait to start, unless the user says otherwise.
const DefaultPendingTimeout = 2 * time.Minute

// mostUploads bounds the pods that are sent their files at one time. More would only share the same line.
const mostUploads = 8

// Options are the user's choices. Each may be left out.
type Options struct {
	Context, Namespace string
	Template           *Template
	PendingTimeout     time.Duration
}

// Cluster is one namespace of a cluster. It is a runner.Executor and a prepare.Cluster.
type Cluster struct {
	Version string // of the API server

	// These are set before the first trial.
	Streams  trial.Streams
	Progress io.Writer
	Results  string // the folder of stored runs, which no pod needs

	options Options
	client  *Client
	program func() (program, error)
	input   func() *input // of Streams.In
	pods    *watcher
	uploads chan struct{}
	seats   seats
	said    sync.Map

	mu     sync.Mutex
	images map[imageKey]inspected
	groups map[[32]byte]int // numbers the distinct jobs
}

// Connect fails within callLimit if the API server does not answer.
func Connect(ctx context.Context, options Options) (*Cluster, error) {
	client, err := clientOf(options.Context, options.Namespace)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var server version.Info
	answer, err := client.Core.Get().AbsPath("/version").Do(ctx).Raw()
	if err == nil {
		err = json.Unmarshal(answer, &server)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the Kubernetes API server at %s: %w", client.Config.Host, err)
	}
	options.PendingTimeout = cmp.Or(options.PendingTimeout, DefaultPendingTimeout)
	c := &Cluster{
		Version: server.GitVersion, Progress: io.Discard, options: options, client: client, pods: newWatcher(client),
		program: sync.OnceValues(func() (program, error) { return findProgram(options.Arch()) }),
		uploads: make(chan struct{}, mostUploads), images: map[imageKey]inspected{}, groups: map[[32]byte]int{},
	}
	c.input = sync.OnceValue(func() *input { return newInput(c.Streams.In) })
	return c, nil
}

// String says where trials will run.
func (c *Cluster) String() string {
	return fmt.Sprintf("Kubernetes %s at %s, namespace %s", c.Version, c.client.Config.Host, c.client.Namespace)
}

// CheckProgram fails if this oomlab has nothing that runs on the nodes.
func (c *Cluster) CheckProgram() error {
	_, err := c.program()
	return err
}

// Close ends the watch on the pods.
func (c *Cluster) Close() { c.pods.close() }

// needs are all that oomlab does. docs/examples/kubernetes-role.yaml grants the same.
var needs = []authorizationv1.ResourceAttributes{
	{Verb: "create", Group: "batch", Resource: "jobs"},
	{Verb: "list", Group: "batch", Resource: "jobs"},
	{Verb: "patch", Group: "batch", Resource: "jobs"},
	{Verb: "delete", Group: "batch", Resource: "jobs"},
	{Verb: "list", Resource: "pods"},
	{Verb: "watch", Resource: "pods"},
	{Verb: "create", Resource: "pods", Subresource: "exec"},
	{Verb: "get", Resource: "pods", Subresource: "exec"},
	{Verb: "create", Resource: "secrets"},
	{Verb: "list", Resource: "events"},
}

// CheckAccess names every permission that is missing.
func (c *Cluster) CheckAccess(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var missing []string
	for _, need := range needs {
		need.Namespace = c.client.Namespace
		question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &need}}
		answer, err := c.client.reviews.Create(ctx, question, metav1.CreateOptions{})
		if err != nil {
			return fmt.Errorf("ask the cluster what this user may do: %w", err)
		}
		if !answer.Status.Allowed {
			missing = append(missing, need.Verb+" "+strings.TrimSuffix(need.Resource+"/"+need.Subresource, "/"))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("in the namespace %s, this user may not %s. Choose another with --namespace, or ask for the Role in docs/examples/kubernetes-role.yaml",
			c.client.Namespace, strings.Join(missing, ", "))
	}
	return nil
}

// sayOnce keeps a hundred trials from saying the same.
func (c *Cluster) sayOnce(topic, format string, args ...any) {
	_, said := c.said.LoadOrStore(topic, true)
	if !said {
		_, _ = fmt.Fprintf(c.Progress, format+"\n", args...)
	}
}

// Check has the API server examine a trial's Job, without creating it.
func (c *Cluster) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	a := c.newAttempt(plan{task: pod.Task{Spec: &trial.Spec{}}, workload: image{name: "example", user: ourUser}, request: 64 << 20})
	job := a.job(a.name, c.options)
	_, err := c.client.Jobs.Create(ctx, job, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}
