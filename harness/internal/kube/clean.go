package kube

import (
	"context"
	"fmt"
	"os"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oomlab/harness/internal/owner"
)

// bootID tells apart machines that were cloned from one disk, as CI runners are. They have
// the same owner's name, and share a cluster. It is "" on macOS, where the hardware has an ID.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}

// RemoveOrphans removes the Jobs of harnesses that have died on this machine, and counts them.
func (c *Cluster) RemoveOrphans(ctx context.Context) (removed int, err error) {
	call, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	jobs, err := c.client.Jobs.List(call, metav1.ListOptions{LabelSelector: bootLabel + "=" + bootID()})
	if err != nil {
		return 0, fmt.Errorf("list the Jobs: %w", err)
	}
	for _, job := range jobs.Items {
		if !owner.Dead(job.Labels[ownerLabel]) {
			continue
		}
		if err := c.client.deleteJob(ctx, job.Name); err != nil {
			return removed, fmt.Errorf("remove the Job %s: %w", job.Name, err)
		}
		removed++
	}
	return removed, nil
}

// deleteJob leaves the pod and the Secret to the cluster's garbage collector.
func (c *Client) deleteJob(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	err := c.Jobs.Delete(ctx, name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
