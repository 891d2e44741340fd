package kube

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/prepare"
	"oomlab/harness/internal/runner"
	"oomlab/harness/internal/trial"
)

// leastCap holds the program that starts the command. Its own kill would look like the workload's.
const leastCap = 16 * jvm.MiB

// Execute implements runner.Executor.
func (c *Cluster) Execute(ctx context.Context, job prepare.Job) (trial.Recording, error) {
	spec := job.Spec
	if spec.Sandbox.MemoryCap > 0 && spec.Sandbox.MemoryCap < leastCap {
		return trial.Recording{}, fmt.Errorf("on Kubernetes, the workload's container needs a limit of at least %s", jvm.Human(leastCap))
	}
	workload := c.imageOf(spec.Sandbox)
	p := plan{workload: workload.image, request: job.Plan.Container, group: c.groupOf(job)}
	p.task = pod.Task{Spec: &spec, Entrypoint: workload.found.Entrypoint, Attached: c.Streams.Out != nil, HasInput: c.Streams.In != nil}
	if p.task.HasLoad() {
		p.load = c.imageOf(spec.Service.Load).image
	}
	a := c.newAttempt(p)
	result, err := a.run(ctx)
	recording := result.Recording
	recording.ReadStdin = p.task.HasInput && c.input().consumed.Load()
	switch {
	case err != nil:
		return recording, err
	case result.TakenAway:
		return recording, runner.TakenAway{Reason: "the node " + a.node + " ran out of memory, and its OOM killer ended the workload", Node: a.node}
	case result.Error != "":
		return recording, errors.New(result.Error)
	case recording.Node == nil:
		return recording, errors.New("the pod's result is empty")
	}
	recording.Node.Name = a.node
	return recording, a.checkCrowd(recording)
}

// groupOf numbers the jobs. A hash in a label would let a weak password be guessed.
func (c *Cluster) groupOf(job prepare.Job) int {
	text, _ := json.Marshal(job) // it is plain data
	key := sha256.Sum256(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups[key] == 0 {
		c.groups[key] = len(c.groups) + 1
	}
	return c.groups[key]
}
