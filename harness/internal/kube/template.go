package kube

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	yamltree "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/settings"
)

// templateLimit is more than an API server takes.
const templateLimit = 2 << 20

// Template is the user's additions to every pod.
type Template struct{ pod corev1.Pod }

// fieldError is a fault at a path such as spec.containers[0].image.
type fieldError struct{ path, reason string }

// ReadTemplate reads a Pod's manifest, in which everything may be left out.
func ReadTemplate(path string) (*Template, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, templateLimit+1))
	if err != nil {
		return nil, err
	}
	return parseTemplate(path, text)
}

func parseTemplate(path string, text []byte) (*Template, error) {
	origin := settings.Origin{File: path}
	if len(text) > templateLimit {
		return nil, origin.Errorf("a pod template may have %d MiB at most", templateLimit>>20)
	}
	root, err := onlyDocument(text)
	if err != nil {
		return nil, origin.Errorf("%v", err)
	}
	t := &Template{}
	fault := t.decode(root)
	if fault != nil {
		origin.Line = lineOf(root, fault.path)
		return nil, origin.Errorf("%s", strings.TrimSpace(fault.path+" "+fault.reason))
	}
	return t, nil
}

func onlyDocument(text []byte) (*yamltree.Node, error) {
	var found []*yamltree.Node
	decoder := yamltree.NewDecoder(bytes.NewReader(text))
	for {
		var document yamltree.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if document.Content[0].Tag != "!!null" {
			found = append(found, document.Content[0])
		}
	}
	if len(found) != 1 || found[0].Kind != yamltree.MappingNode {
		return nil, errors.New("a pod template is one YAML document, with the keys metadata and spec of a Pod")
	}
	return found[0], nil
}

func (t *Template) decode(root *yamltree.Node) *fieldError {
	text, err := yamltree.Marshal(root)
	if err == nil {
		text, err = yaml.YAMLToJSONStrict(text)
	}
	var unknown []error
	if err == nil {
		unknown, err = strictjson.UnmarshalStrict(text, &t.pod)
	}
	if t.pod.Kind != "" && t.pod.Kind != "Pod" {
		return &fieldError{"kind", "must be Pod"}
	}
	if err != nil {
		return decodingFault(err)
	}
	for _, err := range unknown {
		field, ok := errors.AsType[strictjson.FieldError](err)
		if ok {
			return &fieldError{field.FieldPath(), "is no field of a Pod"}
		}
	}
	return t.check()
}

func decodingFault(err error) *fieldError {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if ok {
		return &fieldError{wrong.Field, fmt.Sprintf("has a value of the wrong type: found %s, want %s", wrong.Value, wrong.Type)}
	}
	return &fieldError{"", err.Error()}
}

const setByOomlab = "is set by oomlab: leave it out"

// check refuses what would otherwise be overwritten, or would change what is measured.
func (t *Template) check() *fieldError {
	spec := t.pod.Spec
	switch {
	case spec.RestartPolicy != "" && spec.RestartPolicy != corev1.RestartPolicyNever:
		return &fieldError{"spec.restartPolicy", setByOomlab}
	case spec.ActiveDeadlineSeconds != nil:
		return &fieldError{"spec.activeDeadlineSeconds", "would end a trial without a result: use --timeout"}
	case spec.Resources != nil:
		return &fieldError{"spec.resources", "would hold the monitor to the workload's limit: set resources for each container"}
	case spec.HostNetwork:
		return &fieldError{"spec.hostNetwork", "cannot be used, because a load could reach another trial's service on the same node"}
	case spec.HostPID:
		return &fieldError{"spec.hostPID", "cannot be used, because the containers share their own process ids"}
	}
	for i, c := range spec.InitContainers {
		if c.Name == pod.Files && len(c.Command)+len(c.Args) > 0 {
			return &fieldError{fmt.Sprintf("spec.initContainers[%d].command", i), setByOomlab}
		}
	}
	for i, c := range spec.Containers {
		fault := checkContainer(c)
		if fault != nil {
			return &fieldError{fmt.Sprintf("spec.containers[%d].%s", i, fault.path), fault.reason}
		}
	}
	return nil
}

func checkContainer(c corev1.Container) *fieldError {
	_, hasLimit := c.Resources.Limits[corev1.ResourceMemory]
	_, hasRequest := c.Resources.Requests[corev1.ResourceMemory]
	switch {
	case !slices.Contains([]string{pod.Workload, pod.Load, pod.Monitor}, c.Name):
		return &fieldError{"name", "must be workload, load or monitor. Put any other container under initContainers"}
	case c.Image != "":
		return &fieldError{"image", "comes from the scenario, --image or --base-image: leave it out"}
	case len(c.Command) > 0:
		return &fieldError{"command", setByOomlab}
	case len(c.Args) > 0:
		return &fieldError{"args", setByOomlab}
	case c.RestartPolicy != nil:
		return &fieldError{"restartPolicy", setByOomlab}
	case c.LivenessProbe != nil:
		return &fieldError{"livenessProbe", "could kill the container: leave it out"}
	case c.StartupProbe != nil:
		return &fieldError{"startupProbe", "could kill the container: leave it out"}
	case c.ReadinessProbe != nil || c.Lifecycle != nil:
		return &fieldError{"name", "has a readinessProbe or a lifecycle, which would count as its work: leave them out"}
	case c.Name == pod.Workload && (hasLimit || hasRequest):
		return &fieldError{"resources", "must not set the workload's memory, which comes from the scenario or --memory"}
	}
	return nil
}

// lineOf follows a path as far as the document has it.
func lineOf(node *yamltree.Node, path string) (line int) {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		index, err := strconv.Atoi(step)
		key := slices.IndexFunc(node.Content, func(n *yamltree.Node) bool { return n.Value == step })
		switch {
		case node.Kind == yamltree.SequenceNode && err == nil && index < len(node.Content):
			node = node.Content[index]
			line = node.Line
		case node.Kind == yamltree.MappingNode && key >= 0 && key%2 == 0:
			line, node = node.Content[key].Line, node.Content[key+1]
		default:
			return line
		}
	}
	return line
}

// start is a copy to build on. A nil template is an empty one.
func (t *Template) start() corev1.PodTemplateSpec {
	p := cmp.Or(t, &Template{}).pod.DeepCopy()
	start := corev1.PodTemplateSpec{Spec: p.Spec}
	start.Labels, start.Annotations = p.Labels, p.Annotations
	return start
}
