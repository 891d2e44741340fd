package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/prepare"
	"oomlab/harness/internal/runner"
	"oomlab/harness/internal/sandbox"
)

type imageKey struct {
	name   string
	isBase bool
}

// inspected is what a pod has shown of an image.
type inspected struct {
	image
	found sandbox.Image
}

// errRoot is the kubelet's refusal of an image whose user is root, or is a name that could stand for root.
var errRoot = errors.New("the image's user is root, or is not a number")

// Inspect implements prepare.Cluster. It starts a small pod, once a run for each image.
func (c *Cluster) Inspect(ctx context.Context, name string, use prepare.ImageUse) (sandbox.Image, error) {
	key, needsEntrypoint := imageKey{name, use == prepare.AsBase}, use == prepare.WithEntrypoint
	c.mu.Lock()
	known, ok := c.images[key]
	c.mu.Unlock()
	if ok && (!needsEntrypoint || len(known.found.Entrypoint) > 0) {
		return known.found, nil
	}
	_, _ = fmt.Fprintf(c.Progress, "starting a pod to look at the image %s\n", name)
	p := plan{task: pod.Task{Holds: needsEntrypoint}, workload: image{name: name, user: known.user}}
	if key.isBase {
		p.workload.user = ourUser
	}
	known, err := c.inspect(ctx, p)
	if errors.Is(err, errRoot) && p.workload.user == imageUser {
		p.workload.user = unknownUser
		known, err = c.inspect(ctx, p)
		if errors.Is(err, errPodSecurity) {
			err = fmt.Errorf("%w, so set spec.securityContext.runAsUser in a --pod-template: %w", errRoot, err)
		}
	}
	if err != nil {
		return sandbox.Image{}, err
	}
	if needsEntrypoint && len(known.found.Entrypoint) == 0 {
		return sandbox.Image{}, fmt.Errorf("cannot tell the entrypoint of %s, because it is a statically linked program or did not start: give the command", name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.images[key] = known
	return known.found, nil
}

func (c *Cluster) inspect(ctx context.Context, p plan) (inspected, error) {
	for retakes := 0; ; retakes++ {
		a := c.newAttempt(p)
		result, err := a.run(ctx)
		_, taken := errors.AsType[runner.TakenAway](err)
		if taken && retakes < runner.MaxRetakes {
			continue
		}
		// The ID decides whether a run may be resumed, and the same image in other pods may give other results.
		template, _ := json.Marshal(c.options.Template.start())
		result.Image.Name, result.Image.ID = p.workload.name, fmt.Sprintln(a.imageID, c, string(template))
		p.workload.id = a.imageID
		return inspected{image: p.workload, found: result.Image}, err
	}
}

func (c *Cluster) imageOf(box sandbox.Spec) inspected {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.images[imageKey{box.Image, box.AsCaller}]
}
