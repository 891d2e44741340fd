package kube

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/store"
)

// attempt is one Job, from its creation to its removal. run takes the steps, and
// supervise beside it ends them if the cluster does not do its part.
type attempt struct {
	*Cluster
	plan
	name    string
	created time.Time
	fail    context.CancelCauseFunc
	refusal atomic.Pointer[string] // by a quota, while the Job or its Secret cannot be created

	podName, node, imageID string
	crowd                  int // of its seat
	output                 output
}

func (c *Cluster) newAttempt(p plan) *attempt {
	return &attempt{Cluster: c, plan: p, name: "oomlab-" + strings.ToLower(rand.Text()[:12])}
}

func (a *attempt) run(ctx context.Context) (pod.Result, error) {
	program, err := a.program()
	if err != nil {
		return pod.Result{}, err
	}
	bundle := pod.Bundle{Paths: outermost(slices.Concat(a.task.WorkloadPaths(), a.task.LoadPaths())), Skip: a.isStoredRun}
	size, err := bundle.Size()
	if err != nil {
		return pod.Result{}, err
	}
	if a.task.Spec != nil {
		a.sayOnce("size", "each pod is sent %s: the monitor and the workload's files", jvm.Human(program.size+size))
	}
	a.pods.add(a.name)
	defer a.pods.remove(a.name)
	defer a.remove()

	ctx, a.fail = context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer a.fail(nil)
	a.created = time.Now()
	helpers.Go(func() { a.fail(a.supervise(ctx)) })
	helpers.Go(func() { a.renew(ctx) })
	result, err := a.steps(ctx, program, bundle)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}

// isStoredRun spares the rest of the results' folder, which the workload may use too.
func (c *Cluster) isStoredRun(dir string) bool {
	results, _ := os.Stat(c.Results)
	parent, _ := os.Stat(filepath.Dir(dir))
	_, err := os.Stat(filepath.Join(dir, store.RunFile))
	return err == nil && os.SameFile(parent, results)
}

func (a *attempt) steps(ctx context.Context, program program, bundle pod.Bundle) (result pod.Result, err error) {
	job := a.job(a.name, a.options)
	if err := a.create(ctx, job); err != nil {
		return result, err
	}
	p, err := a.await(ctx, func(p *corev1.Pod) bool { return p.Spec.NodeName != "" })
	if err == nil && a.task.Spec != nil {
		err = checkCPULimit(job.Spec.Template.Spec, p.Spec)
	}
	if err != nil {
		return result, err
	}
	a.podName, a.node = p.Name, p.Spec.NodeName
	seat := a.seats.take(a.node)
	defer func() { a.crowd = a.seats.leave(seat) }()
	_, err = a.await(ctx, func(p *corev1.Pod) bool { return hasStarted(p, pod.Files) })
	if err != nil {
		return result, err
	}
	if err := a.upload(ctx, program, bundle); err != nil {
		return result, err
	}
	p, err = a.await(ctx, func(p *corev1.Pod) bool { return hasStarted(p, pod.Monitor) })
	if err != nil {
		return result, err
	}
	a.imageID = statusOf(p, pod.Monitor).ImageID
	if a.task.Spec == nil {
		return a.collect(ctx, pod.Status{})
	}

	finishStreams := a.connectStreams(ctx)
	p, err = a.await(ctx, func(p *corev1.Pod) bool { return statusOf(p, pod.Workload).State.Terminated != nil })
	if err == nil {
		err = a.checkImages(p)
	}
	if err == nil {
		end := statusOf(p, pod.Workload).State.Terminated
		result, err = a.collect(ctx, pod.Status{Code: int(end.ExitCode), OOMKilled: end.Reason == oomKilled})
	}
	return result, finishStreams(result, err)
}

// await leaves a pod with a fault to the supervisor: its containers' ends are not the workload's doing.
func (a *attempt) await(ctx context.Context, reached func(*corev1.Pod) bool) (*corev1.Pod, error) {
	for {
		v := a.pods.view(a.name)
		if v.pod != nil && reached(v.pod) && takenAway(v) == nil && failure(v.pod) == nil {
			return v.pod, nil
		}
		select {
		case <-v.changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// create makes the Job first, so that the Secret has an owner from its first moment.
func (a *attempt) create(ctx context.Context, wanted *batchv1.Job) error {
	task, err := json.Marshal(a.task)
	if err != nil {
		return err
	}
	var job *batchv1.Job
	err = a.request(ctx, "a Job", func(ctx context.Context) (err error) {
		job, err = a.client.Jobs.Create(ctx, wanted, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) { // the answer to an earlier request was lost
			job, err = a.moveDeadline(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.request(ctx, "a Secret", func(ctx context.Context) error {
		_, err := a.client.Secrets.Create(ctx, secretOf(job, task), metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
}

// request creates something, and tries until it is refused or the supervisor gives up.
func (a *attempt) request(ctx context.Context, what string, send func(context.Context) error) error {
	defer a.refusal.Store(nil)
	for ctx.Err() == nil {
		// A request that Ctrl-C cut short could still arrive, after the one that removes the Job.
		call, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
		err := send(call)
		cancel()
		if err == nil {
			return nil
		}
		if isRefusal(err) && !isOverQuota(err.Error()) {
			return fmt.Errorf("the cluster refused %s: %w", what, err)
		}
		a.refusal.Store(new(err.Error()))
		pause(ctx, retryInterval)
	}
	return ctx.Err()
}

// renew keeps the Job's deadline ahead for as long as this harness lives.
func (a *attempt) renew(ctx context.Context) {
	const interval = (lease - pod.Keep) / 2
	for pause(ctx, interval); ctx.Err() == nil; pause(ctx, interval) {
		call, cancel := context.WithTimeout(ctx, callLimit)
		_, _ = a.moveDeadline(call) // several may fail before the deadline is reached
		cancel()
	}
}

func (a *attempt) moveDeadline(ctx context.Context) (*batchv1.Job, error) {
	// Round drops the monotonic clock, which stands still while a laptop sleeps.
	age := time.Since(a.created.Round(0))
	patch := fmt.Appendf(nil, `{"spec":{"activeDeadlineSeconds":%.0f}}`, (max(age, 0) + lease).Seconds())
	return a.client.Jobs.Patch(ctx, a.name, types.MergePatchType, patch, metav1.PatchOptions{})
}

// remove works after Ctrl-C too. Its failure does not cost the result.
func (a *attempt) remove() {
	const limit = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	err := a.client.deleteJob(ctx, a.name)
	for err != nil && !isRefusal(err) && ctx.Err() == nil {
		pause(ctx, retryInterval)
		err = a.client.deleteJob(ctx, a.name)
	}
	if err != nil {
		a.sayOnce("remove", "could not remove the Job %s. It ends by itself within %.0f minutes, and oomlab clean removes it sooner: %v", a.name, lease.Minutes(), err)
	}
}
