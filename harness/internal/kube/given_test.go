package kube

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"oomlab/harness/internal/pod"
)

func TestEveryNodeMustHaveTheSameImage(t *testing.T) {
	for _, c := range []struct {
		name, first, now string
		refused          bool
	}{
		{"app:1", "a/app@sha256:1", "a/app@sha256:2", true},
		{"app:1", "a/app@sha256:1", "docker-pullable://mirror/app@sha256:1", false},
		{"app:1", "a/app@sha256:1", "sha256:2", false},
		{"app:1", "", "a/app@sha256:2", false},
		{"app@sha256:1", "a/app@sha256:1", "b/app@sha256:2", false},
	} {
		want := image{name: c.name, id: c.first}
		for container, p := range map[string]plan{pod.Workload: {workload: want}, pod.Load: {load: want}} {
			given := corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: container, ImageID: c.now}}}
			err := p.checkImages(&corev1.Pod{Status: given})
			if (err != nil) != c.refused {
				t.Errorf("%s with %+v: %v", container, c, err)
			}
		}
	}
}
