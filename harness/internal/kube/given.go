package kube

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oomlab/harness/internal/pod"
)

// checkCPULimit refuses a limit that a LimitRange or a webhook has set. A JVM chooses its collector
// and its threads by it. The monitor checks the memory limit, in the cgroup itself.
func checkCPULimit(asked, given corev1.PodSpec) error {
	want, got := named(asked.Containers, pod.Workload).Resources.Limits, named(given.Containers, pod.Workload).Resources.Limits
	if want.Cpu().Equal(*got.Cpu()) {
		return nil
	}
	return fmt.Errorf("the cluster gave the workload a CPU limit of %s, which was not asked for and would change the result: "+
		"see the namespace's LimitRange, and state the limit with cpus or in a --pod-template", got.Cpu())
}

// checkImages refuses an image other than the one that the run began with. A tag can move, and a node can keep an old image under it.
func (p plan) checkImages(given *corev1.Pod) error {
	for container, want := range map[string]image{pod.Workload: p.workload, pod.Load: p.load} {
		first, now := digestOf(want.id), digestOf(statusOf(given, container).ImageID)
		if first != "" && now != "" && first != now && !strings.Contains(want.name, "@") {
			return fmt.Errorf("the image %s is %s on the node %s, and was %s when the run began: name it by its digest, "+
				"or set imagePullPolicy: Always in a --pod-template", want.name, now, given.Spec.NodeName, first)
		}
	}
	return nil
}

// digestOf is "" for an image that came from no registry, whose ID cannot be compared with a digest.
func digestOf(imageID string) string {
	_, digest, _ := strings.Cut(imageID, "@")
	return digest
}
