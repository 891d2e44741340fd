package kube

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/trial"
)

func podOf(t *testing.T, p plan, text string) corev1.PodSpec {
	t.Helper()
	template, err := parseTemplate("pod.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p.job("first", Options{Template: template}) // it must leave the template as it was
	return p.job("second", Options{Template: template}).Spec.Template.Spec
}

func TestResources(t *testing.T) {
	for _, c := range []struct {
		box                       sandbox.Spec
		template, container, want string
	}{
		{sandbox.Spec{MemoryCap: 1 << 30}, "{}", pod.Workload, "512Mi to 1Gi, 250m to 0"},
		{sandbox.Spec{}, "{}", pod.Workload, "512Mi to 0, 250m to 0"},
		{sandbox.Spec{CPUs: 1.5}, "{name: workload, resources: {requests: {cpu: 4}}}", pod.Workload, "512Mi to 0, 1500m to 1500m"},
		{sandbox.Spec{}, "{name: workload, resources: {limits: {cpu: 100m}}}", pod.Workload, "512Mi to 0, 100m to 100m"},
		{sandbox.Spec{}, "{}", pod.Monitor, "256Mi to 256Mi, 50m to 0"},
		{sandbox.Spec{}, "{name: monitor, resources: {limits: {memory: 1Gi}}}", pod.Monitor, "1Gi to 1Gi, 50m to 0"},
		{sandbox.Spec{}, "{name: monitor, resources: {requests: {memory: 2Gi}}}", pod.Monitor, "2Gi to 2Gi, 50m to 0"},
	} {
		p := plan{task: pod.Task{Spec: &trial.Spec{Sandbox: c.box}}, request: 512 << 20}
		template := "spec: {containers: [" + strings.TrimPrefix(c.template, "{}") + "]}"
		r := named(podOf(t, p, template).Containers, c.container).Resources
		got := fmt.Sprintf("%s to %s, %s to %s", r.Requests.Memory(), r.Limits.Memory(), r.Requests.Cpu(), r.Limits.Cpu())
		if got != c.want {
			t.Errorf("%s with %+v and %s has %s, want %s", c.container, c.box, c.template, got, c.want)
		}
	}
}

func TestTheMonitorSeesWhatTheWorkloadSees(t *testing.T) {
	paths := []sandbox.Path{{Name: "/work/app"}, {Name: "/work/app/lib"}, {Name: "/work/apple"}, {Name: "/work/app"}}
	p := plan{task: pod.Task{Spec: &trial.Spec{Sandbox: sandbox.Spec{Paths: paths}}}, workload: image{name: "mine"}}
	spec := podOf(t, p, `spec: {containers: [{name: workload, securityContext: {runAsUser: 7},
  env: [{name: A, value: b}], volumeMounts: [{name: data, mountPath: /data}]}]}`)
	for name, want := range map[string][]string{
		pod.Workload: {"/data", pod.Home, "/work/app", "/work/apple"},
		pod.Monitor:  {"/data", pod.TaskDir, pod.Home, "/work/app", "/work/apple"},
	} {
		c := named(spec.Containers, name)
		var mounts []string
		for _, m := range c.VolumeMounts {
			mounts = append(mounts, m.MountPath)
		}
		if !slices.Equal(mounts, want) || *c.SecurityContext.RunAsUser != 7 || len(c.Env) != 1 || c.Image != "mine" {
			t.Errorf("%s has the mounts %v, in %+v", name, mounts, c)
		}
	}
}

func TestTheShippedRoleGrantsWhatIsNeededAndNoMore(t *testing.T) {
	text, err := os.ReadFile("../../../docs/examples/kubernetes-role.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var role struct {
		Rules []struct{ APIGroups, Resources, Verbs []string }
	}
	if err := yaml.Unmarshal(text, &role); err != nil {
		t.Fatal(err)
	}
	var granted, needed []string
	for _, rule := range role.Rules {
		for _, verb := range rule.Verbs {
			granted = append(granted, fmt.Sprint(verb, rule.APIGroups, rule.Resources))
		}
	}
	for _, need := range needs {
		needed = append(needed, fmt.Sprintf("%s[%s] [%s]", need.Verb, need.Group, strings.TrimSuffix(need.Resource+"/"+need.Subresource, "/")))
	}
	if !slices.Equal(granted, needed) {
		t.Errorf("the Role grants %q, and oomlab needs %q", granted, needed)
	}
}
