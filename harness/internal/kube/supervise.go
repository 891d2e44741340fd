package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/runner"
)

// The times within which a fault is named. docs/kubernetes.md lists them.
const (
	// eventInterval is how often the events of a waiting pod are read.
	eventInterval = 5 * time.Second
	// pullFailureLimit lets a registry recover from many pulls at once.
	pullFailureLimit = 30 * time.Second
	// pullLimit is the least time that a node gets to pull an image.
	pullLimit = 10 * time.Minute
	// explainLimit is how long the cluster gets to say why it stopped a container.
	explainLimit = 15 * time.Second
	// silenceLimit is how long a node may stay away, after the cluster has missed it.
	silenceLimit = 30 * time.Second
)

// harmless are warnings that do not hold up a pod which has a node.
var harmless = []string{"FailedScheduling", "MissingClusterDNS", "DNSConfigForming"}

var errPodSecurity = errors.New("the namespace's Pod Security level refused the pod")

// stage is how far a pod has come.
type stage int

const (
	noPod stage = iota
	noNode
	starting
	receiving
	startingWorkload
	running
	collecting
)

func stageOf(p *corev1.Pod) stage {
	switch {
	case p == nil:
		return noPod
	case p.Spec.NodeName == "":
		return noNode
	case !hasStarted(p, pod.Files):
		return starting
	case statusOf(p, pod.Files).State.Running != nil:
		return receiving
	case slices.ContainsFunc(p.Spec.Containers, func(c corev1.Container) bool { return !hasStarted(p, c.Name) }):
		return startingWorkload
	case statusOf(p, pod.Workload).State.Running != nil:
		return running
	}
	return collecting
}

// supervisor decides when a trial has waited for long enough.
type supervisor struct {
	*attempt
	stage        stage
	since        time.Time // from when the wait counts
	pullFailing  time.Time // zero unless pulls fail
	stopped      time.Time // zero unless the monitor has ended
	silent       time.Time // zero unless the node is missed
	eventsRead   time.Time
	latest, warn *corev1.Event // of this stage
}

// supervise returns why the trial cannot go on, or nil when ctx ends.
func (a *attempt) supervise(ctx context.Context) error {
	s := &supervisor{attempt: a, since: time.Now(), eventsRead: time.Now()}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		v := a.pods.view(a.name)
		if err := s.check(ctx, v); err != nil {
			return err
		}
		select {
		case <-v.changed:
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *supervisor) check(ctx context.Context, v view) error {
	lost := s.pods.currentOutage()
	if lost.err != nil {
		s.since = time.Now()
		s.sayOnce(lost.since.String(), "the connection to the API server is lost, and trials wait up to %.0f minutes for it: %v", pod.Keep.Minutes(), lost.err)
		if time.Since(lost.since) > pod.Keep {
			return fmt.Errorf("the API server could not be reached for %.0f minutes: %w", pod.Keep.Minutes(), lost.err)
		}
		return nil
	}
	if v.pod != nil {
		if err := s.checkPod(v); err != nil {
			return err
		}
	}
	now := stageOf(v.pod)
	if now != s.stage {
		s.stage, s.since, s.eventsRead, s.latest, s.warn = now, time.Now(), time.Now(), nil, nil
	}
	if now == receiving || now >= running {
		return s.checkWork(v.pod)
	}
	s.readEvents(ctx, v.pod)
	return s.checkWait(v.pod)
}

func (s *supervisor) checkPod(v view) error {
	if err := takenAway(v); err != nil {
		return err
	}
	if !isSilent(v.pod) {
		s.silent = time.Time{}
	} else if hasLasted(&s.silent, silenceLimit) {
		return runner.TakenAway{Reason: "the node " + v.pod.Spec.NodeName + " was lost: it has stopped reporting to the cluster", Node: v.pod.Spec.NodeName}
	}
	err := failure(v.pod)
	_, unexplained := errors.AsType[stoppedError](err)
	if unexplained && !hasLasted(&s.stopped, explainLimit) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, status := range statuses(v.pod) {
		w := status.State.Waiting
		if w == nil || !strings.Contains(w.Reason, "ImagePull") {
			continue
		}
		s.sayOnce("pull "+status.Image, "waiting, because the image %s cannot be pulled (%s)", status.Image, detail(w.Reason, w.Message))
		if hasLasted(&s.pullFailing, min(pullFailureLimit, s.options.PendingTimeout)) {
			return fmt.Errorf("the image %s cannot be pulled (%s)", status.Image, detail(w.Reason, w.Message))
		}
	}
	return nil
}

// checkWork is the last resort, for a node that hangs while the cluster sees nothing wrong.
func (s *supervisor) checkWork(p *corev1.Pod) error {
	limit := pod.Keep + explainLimit
	if s.stage == running && s.task.Spec != nil {
		if s.task.Spec.Timeout == 0 {
			return nil
		}
		limit += s.task.Spec.Timeout
	}
	if time.Since(s.since) > limit {
		return fmt.Errorf("the pod on the node %s has made no progress for %s", p.Spec.NodeName, limit)
	}
	return nil
}

// hasLasted starts a clock if it is not running, and reads it.
func hasLasted(since *time.Time, limit time.Duration) bool {
	if since.IsZero() {
		*since = time.Now()
	}
	return time.Since(*since) > limit
}

// readEvents is needed because a quota, an admission rule and a failed mount show nowhere else.
// It asks less often as the wait grows.
func (s *supervisor) readEvents(ctx context.Context, p *corev1.Pod) {
	interval := min(eventInterval, s.options.PendingTimeout/2)
	if s.stage == noNode || time.Since(s.eventsRead) < max(interval, time.Since(s.created)/10) {
		return
	}
	s.eventsRead = time.Now()
	name := s.name
	if p != nil {
		name = p.Name
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	events, err := s.client.Events.List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.name=" + name})
	if err != nil {
		return // the wait is still bounded
	}
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	for _, e := range events.Items {
		s.latest = &e
		if e.Type == corev1.EventTypeWarning && !slices.Contains(harmless, e.Reason) {
			s.warn = &e
		}
	}
}

func (s *supervisor) checkWait(p *corev1.Pod) error {
	reason := s.reason(p)
	switch {
	case s.stage == noPod && strings.Contains(reason, "violates PodSecurity"):
		return fmt.Errorf("%w (%s)", errPodSecurity, reason)
	case s.stage == noPod && s.warn != nil && isDenial(reason):
		return fmt.Errorf("the cluster refused the pod (%s)", reason)
	}
	lacksRoom := s.stage == noNode || isOverQuota(reason)
	if lacksRoom && s.seats.anyTaken() {
		s.since = time.Now() // our other trials will make room
	}
	if reason != "" && time.Since(s.created) > eventInterval {
		problem := s.problem(p, reason)
		s.sayOnce(problem, "waiting, because %s (%s)", problem, reason)
	}
	limit := s.options.PendingTimeout
	if s.latest != nil && s.latest.Reason == "Pulling" {
		limit = max(limit, pullLimit)
	}
	if time.Since(s.since) <= limit {
		return nil
	}
	if reason == "" {
		reason = "the cluster gives no reason"
	}
	return fmt.Errorf("after %s, %s (%s). --pending-timeout sets this wait", limit, s.problem(p, reason), reason)
}

// reason is the cluster's own word for why a pod has not come further, or "".
func (s *supervisor) reason(p *corev1.Pod) string {
	refusal := s.refusal.Load()
	if refusal != nil {
		return *refusal
	}
	if s.stage == noNode {
		scheduled := conditionOf(p, corev1.PodScheduled)
		return detail(scheduled.Reason, scheduled.Message)
	}
	if p != nil {
		for _, status := range statuses(p) {
			w := status.State.Waiting
			if w != nil && w.Message != "" {
				return detail(w.Reason, w.Message)
			}
		}
	}
	if s.warn != nil {
		return detail(s.warn.Reason, s.warn.Message)
	}
	return ""
}

func (s *supervisor) problem(p *corev1.Pod, reason string) string {
	switch {
	case isOverQuota(reason):
		return "the namespace's quota has no room for a trial"
	case s.stage == noPod:
		return "the cluster has made no pod for a trial's Job"
	case s.stage == noNode:
		return "a trial's pod cannot be scheduled"
	}
	return "the node " + p.Spec.NodeName + " has not started a trial's pod"
}

func isOverQuota(message string) bool { return strings.Contains(message, "exceeded quota") }

// isDenial is false for what passes by itself: a full quota, or a new namespace that is not set up yet.
func isDenial(message string) bool {
	refused := strings.Contains(message, "is forbidden") || strings.Contains(message, "denied") || strings.Contains(message, "is invalid")
	early := strings.Contains(message, "status unknown for quota") || strings.Contains(message, `serviceaccount "default" not found`)
	return refused && !early && !isOverQuota(message)
}
