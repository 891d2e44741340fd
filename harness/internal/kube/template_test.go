package kube

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestATemplateIsReadAsPeopleSaveIt(t *testing.T) {
	const plain = "spec:\n  nodeSelector: {pool: large} # the big nodes\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(plain)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"plain": plain, "CRLF and BOM": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), "UTF-16": string(wide),
		"a whole Pod":  "---\n# empty\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: mine}\n" + plain + "---\n",
		"JSON":         `{"spec": {"nodeSelector": {"pool": "large"}}}`,
		"with anchors": "metadata: {labels: &a {pool: large}}\nspec: {nodeSelector: *a}\n",
	} {
		template, err := parseTemplate("pod.yaml", []byte(text))
		if err != nil || template.start().Spec.NodeSelector["pool"] != "large" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestATemplatesFaultsAreNamedWithTheirLine(t *testing.T) {
	const container = "spec:\n  containers:\n    - name: workload\n      "
	for _, c := range [][2]string{
		{"", "pod.yaml: a pod template is one YAML document"},
		{"spec: {}\n---\nspec: {}\n", "pod.yaml: a pod template is one YAML document"},
		{"spec:\n\tnodeName: a\n", "line 2"},
		{"spec:\n  nodeName: a\n  nodeName: b\n", "already"},
		{"apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: 1}\n", "pod.yaml:2: kind must be Pod"},
		{"spec:\n  nodeselector: {a: b}\n", "pod.yaml:2: spec.nodeselector is no field of a Pod"},
		{"spec:\n  tolerations: all\n", "pod.yaml:2: spec.tolerations has a value of the wrong type"},
		{"spec:\n  restartPolicy: Always\n", "pod.yaml:2: spec.restartPolicy is set by oomlab"},
		{"spec:\n  resources: {limits: {memory: 1Gi}}\n", "pod.yaml:2: spec.resources would hold the monitor"},
		{"spec:\n  containers:\n    - name: load\n    - name: app\n", "pod.yaml:4: spec.containers[1].name must be workload, load or monitor"},
		{container + "volumeMount: []\n", "pod.yaml:4: spec.containers[0].volumeMount is no field"},
		{container + "image: mine\n", "pod.yaml:4: spec.containers[0].image comes from the scenario"},
		{container + "resources: {limits: {memory: 1Gi}}\n", "pod.yaml:4: spec.containers[0].resources must not set the workload's memory"},
		{"spec:\n  hostNetwork: true\n", "pod.yaml:2: spec.hostNetwork cannot be used"},
		{container + "restartPolicy: Always\n", "pod.yaml:4: spec.containers[0].restartPolicy is set by oomlab"},
		{container + "livenessProbe: {}\n", "pod.yaml:4: spec.containers[0].livenessProbe could kill"},
		{"#" + strings.Repeat("x", templateLimit), "2 MiB at most"},
	} {
		_, err := parseTemplate("pod.yaml", []byte(c[0]))
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.80q gives %v, want %q", c[0], err, c[1])
		}
	}
}
