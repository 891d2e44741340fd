// Package kubernetes reads the container that runs Java from a manifest.
package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/settings/command"
	"oomlab/harness/internal/settings/jvmoptions"
	"oomlab/harness/internal/settings/tree"
)

// Format is a Kubernetes manifest.
var Format = &settings.Format{
	Name:      "Kubernetes manifest",
	Container: true,
	Variable:  func(name, value string) string { return fmt.Sprintf("- {name: %s, value: %q}", name, value) },
	Memory:    func(mebibytes int64) string { return fmt.Sprintf("resources: {limits: {memory: %dMi}}", mebibytes) },
}

// Holds reports whether any of the documents is a Kubernetes object.
func Holds(documents []*tree.Node) bool {
	return slices.ContainsFunc(documents, func(n *tree.Node) bool { return n.Get("kind") != nil })
}

// HoldsContainer reports whether any of the documents has a container.
func HoldsContainer(documents []*tree.Node) bool {
	m, err := newManifest(documents)
	return err == nil && len(m.containers) > 0
}

// podPaths lead from an object to its pod's spec. The second also suits custom
// kinds, such as Argo's Rollout and Knative's Service.
var podPaths = [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}}

// manifest is what the objects of some files say about containers.
type manifest struct {
	containers  []container
	pods        []*tree.Node
	configMaps  []*tree.Node
	limitRanges []*tree.Node
	byName      map[objectName][]*tree.Node // the ConfigMaps and the Secrets
	dataOf      map[*tree.Node]*tree.Node
}

func newManifest(documents []*tree.Node) (*manifest, error) {
	m := &manifest{byName: map[objectName][]*tree.Node{}, dataOf: map[*tree.Node]*tree.Node{}}
	return m, m.collect(documents)
}

type container struct {
	*tree.Node
	object, pod *tree.Node
	init        bool // it ends before the others start, which a sidecar among initContainers does not
	sidecar     bool
}

func (c container) name() string { return c.Get("name").Word() }

func (c container) fullName() string { return c.object.Get("metadata", "name").Word() + "/" + c.name() }

// Read reads the one container of a manifest that runs Java. Its ConfigMaps, Secrets and LimitRange may be in
// any of the manifests, whose documents are all. A file that only serves the container of another adds nothing.
func Read(r *settings.Reader, path string, documents, all []*tree.Node) (serves bool, err error) {
	own, err := newManifest(documents)
	if err != nil {
		return false, err
	}
	m, err := newManifest(all)
	if err != nil {
		return false, err
	}
	switch {
	case len(own.containers) > 0:
		return false, addContainer(r, path, m, own.containers)
	case len(m.containers) > 0 && (len(own.configMaps) != 1 || m.uses(own.configMaps[0])):
		return true, nil
	case len(own.configMaps) == 1:
		return false, addLoneConfigMap(r, own.configMaps[0])
	}
	return false, refuseWithoutContainers(path, documents)
}

// refuseWithoutContainers knows an operator's resource by its group, which is not one of Kubernetes' own.
func refuseWithoutContainers(path string, documents []*tree.Node) error {
	for _, object := range documents {
		group, _, _ := strings.Cut(object.Get("apiVersion").Word(), "/")
		if group == "kustomize.config.k8s.io" {
			return object.At.Errorf("this is a kustomization: give what it builds, as in kubectl kustomize FOLDER | oomlab resolve -")
		}
		if strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
			return object.At.Errorf("this is a custom resource (%s of %s), from which its operator makes the pods: "+
				"give one of those, as in kubectl get pod NAME -o yaml | oomlab resolve -", object.Get("kind").Word(), group)
		}
	}
	return settings.Origin{File: path, Line: 1}.Errorf("no containers: expected a Pod, Deployment, StatefulSet, DaemonSet, Job or CronJob")
}

func addContainer(r *settings.Reader, path string, m *manifest, containers []container) error {
	var candidates []command.Candidate
	for _, c := range containers {
		candidates = append(candidates, m.candidate(c))
	}
	i, err := command.Choose(r, path, "container", candidates)
	if err != nil {
		return err
	}
	c := containers[i]
	r.Layer.Image = c.Get("image").Word()
	call := command.Command{At: c.At, Env: command.Environment{}}
	if err := addEnvironment(r, m, c, &call); err != nil {
		return err
	}
	if err := addCommand(r, m, c, call); err != nil {
		return err
	}
	return addLimits(r, m, c)
}

// addCommand adds the JVM options of a container's command and args.
func addCommand(r *settings.Reader, m *manifest, c container, call command.Command) error {
	call.Mounted = func(name string) ([]command.Word, bool, error) {
		file := m.mounted(r, c, name)
		if file == nil {
			return nil, false, nil
		}
		return wordsOf(file), true, r.CountExpansion(file.At, len(file.Text))
	}
	if err := call.ExpandVariables(r); err != nil {
		return err
	}
	for _, field := range []string{"command", "args"} {
		words, err := c.ListOf(field, tree.Scalar)
		if err != nil {
			return err
		}
		for _, word := range words {
			word, err := expandReferences(r, call.Env, word)
			if err != nil {
				return err
			}
			argument := command.Word{Text: word.Text, At: word.At, Verbatim: word.Verbatim}
			if openWord.MatchString(word.Text) {
				argument.Unseen = word.Text
			}
			call.Words = append(call.Words, argument)
		}
		if field == "command" {
			call.ImageStarts = len(words) == 0
		}
	}
	return command.Add(r, call)
}

// wordsOf splits a file of options.
func wordsOf(file *tree.Node) (words []command.Word) {
	at := file.At
	for line := range strings.Lines(file.Text) {
		if file.Verbatim {
			at.Line++
		}
		for _, text := range jvmoptions.WordsIn(line) {
			words = append(words, command.Word{Text: text, At: at})
		}
	}
	return words
}

func (m *manifest) collect(objects []*tree.Node) error {
	for _, object := range objects {
		switch kind := strings.ToLower(object.Get("kind").Word()); {
		case strings.HasSuffix(kind, "list"):
			items, err := object.ListOf("items", tree.Mapping)
			if err == nil {
				err = m.collect(items)
			}
			if err != nil {
				return err
			}
		case kind == configMap:
			m.configMaps = append(m.configMaps, object)
			m.addData(kind, object, object.Get("data"))
		case kind == secret:
			m.addData(kind, object, secretData(object))
		case kind == "limitrange":
			m.limitRanges = append(m.limitRanges, object)
		default:
			for _, path := range podPaths {
				if err := m.collectPod(object, object.Get(path...)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *manifest) addData(kind string, object, data *tree.Node) {
	name := objectName{kind, object.Get("metadata", "name").Word()}
	m.byName[name], m.dataOf[object] = append(m.byName[name], object), data
}

func (m *manifest) collectPod(object, pod *tree.Node) error {
	if pod.Get("containers") != nil {
		m.pods = append(m.pods, pod)
	}
	for _, field := range []string{"containers", "initContainers"} {
		items, err := pod.ListOf(field, tree.Mapping)
		if err != nil {
			return err
		}
		for _, item := range items {
			ends := field == "initContainers" && item.Get("restartPolicy").Word() != "Always"
			m.containers = append(m.containers, container{item, object, pod, ends, field == "initContainers" && !ends})
		}
	}
	return nil
}

// candidate gathers the signs of Java in a container.
func (m *manifest) candidate(c container) command.Candidate {
	found := command.Candidate{Names: []string{c.fullName(), c.name()}, At: c.At, Image: c.Get("image").Word(), OnlyByName: c.init, Sidecar: c.sidecar}
	for _, word := range slices.Concat(itemsOf(c.Get("command")), itemsOf(c.Get("args"))) {
		found.Words = append(found.Words, word.Text)
	}
	for _, variable := range itemsOf(c.Get("env")) {
		found.Variables = append(found.Variables, variable.Get("name").Word())
	}
	for _, source := range itemsOf(c.Get("envFrom")) {
		data, _, _ := m.referred(c, source, "Ref")
		if name := javaVariableIn(data); name != "" {
			found.Variables = append(found.Variables, name)
		}
	}
	return found
}

func javaVariableIn(data *tree.Node) string {
	for _, field := range cmp.Or(data, &tree.Node{}).Fields {
		if command.JavaVariable.MatchString(field.Key) {
			return field.Key
		}
	}
	return ""
}
