package spark

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/settings/tree"
)

// ApplicationFormat is the SparkApplication of the Spark operator. A change to it goes under spec.
var ApplicationFormat = &settings.Format{Name: "SparkApplication", Property: writeField, Join: joinFields}

var roles = []string{"driver", "executor"}

// roleFields are the fields under a role, and the settings that the operator makes of them.
var roleFields = []struct{ name, key string }{
	{"cores", "spark.ROLE.cores"},
	{"coreLimit", "spark.kubernetes.ROLE.limit.cores"},
	{"javaOptions", "spark.ROLE.extraJavaOptions"},
	{"memory", "spark.ROLE.memory"},
	{"memoryLimit", "spark.operator.ROLE.memoryLimit"}, // no key of Spark's: the operator puts it in the pod itself
	{"memoryOverhead", "spark.ROLE.memoryOverhead"},
}

var variablePrefixes = map[string]string{"driver": "spark.kubernetes.driverEnv.", "executor": "spark.executorEnv."}

// writeField prefers a role's own field, which beats sparkConf.
func writeField(key, value string) string {
	for _, role := range roles {
		if name, ok := strings.CutPrefix(key, variablePrefixes[role]); ok {
			return fmt.Sprintf("%s:\n  env:\n  - {name: %s, value: %q}", role, name, value)
		}
		for _, field := range roleFields {
			switch {
			case key != strings.Replace(field.key, "ROLE", role, 1):
			case field.name == "cores": // the only one that is a number
				return fmt.Sprintf("%s:\n  cores: %s", role, value)
			default:
				return fmt.Sprintf("%s:\n  %s: %q", role, field.name, value)
			}
		}
	}
	return fmt.Sprintf("sparkConf:\n  %s: %q", key, value)
}

// joinFields writes each parent key once.
func joinFields(fields []string) string {
	var joined, previous []string
	for _, field := range slices.Sorted(slices.Values(fields)) {
		lines, shared := strings.Split(field, "\n"), 0
		for shared < min(len(lines), len(previous))-1 && lines[shared] == previous[shared] {
			shared++
		}
		joined, previous = append(joined, lines[shared:]...), lines
	}
	return strings.Join(joined, "\n")
}

// applications finds them among the documents, and in the lists that kubectl prints.
func applications(documents []*tree.Node) (found []*tree.Node) {
	for _, object := range documents {
		switch kind := strings.ToLower(object.Get("kind").Word()); {
		case kind == "sparkapplication", kind == "scheduledsparkapplication":
			found = append(found, object)
		case strings.HasSuffix(kind, "list") && object.Get("items") != nil:
			found = append(found, applications(object.Get("items").Items)...)
		}
	}
	return found
}

// HoldsApplication reports whether any of the documents is one.
func HoldsApplication(documents []*tree.Node) bool { return len(applications(documents)) > 0 }

// NamesApplication reports whether one of them has this name.
func NamesApplication(documents []*tree.Node, name string) bool {
	return name != "" && slices.ContainsFunc(applications(documents), func(n *tree.Node) bool { return n.Get("metadata", "name").Word() == name })
}

// ReadApplication makes the settings that the operator gives to spark-submit, in its order.
func ReadApplication(r *settings.Reader, path string, documents []*tree.Node) error {
	found := applications(documents)
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(n *tree.Node) bool { return n.Get("metadata", "name").Word() != r.Container })
	}
	if len(found) != 1 {
		return settings.Origin{File: path}.Errorf("there are several Spark applications: choose one by its name with --container")
	}
	spec := cmp.Or(found[0].Get("spec", "template"), found[0].Get("spec"))
	if !spec.Is(tree.Mapping) {
		return found[0].At.Errorf("a SparkApplication needs a spec")
	}
	a := application{Reader: r, err: mistypedField("spec", spec, "driver", "executor", "sparkConf", "memoryOverheadFactor")}
	a.checkChoice(spec, "type", "Java", "Scala", "Python", "R")
	a.checkChoice(spec, "mode", "cluster", "client", "in-cluster-client")
	r.Add(settings.Entry{Key: "spark.master", Value: "k8s://cluster", Origin: found[0].At})
	r.Add(settings.Entry{Key: "spark.submit.deployMode", Value: strings.TrimPrefix(cmp.Or(strings.ToLower(spec.Get("mode").Word()), "cluster"), "in-cluster-"), Origin: found[0].At})
	if language := strings.ToLower(spec.Get("type").Word()); language != "" {
		r.Add(settings.Entry{Key: languageKey, Value: strings.Replace(language, "scala", "java", 1), Origin: spec.Get("type").At})
	}
	a.add("spark.kubernetes.memoryOverheadFactor", spec.Get("memoryOverheadFactor"))
	a.addAll("", spec, "sparkConf")
	for _, role := range roles {
		a.addRole(role, spec.Get(role))
	}
	return a.err
}

// application keeps the first error, so that the fields read as a list.
type application struct {
	*settings.Reader
	err error
}

func (a *application) add(key string, value *tree.Node) {
	a.err = cmp.Or(a.err, value.Want(tree.Scalar, key))
	if value.Word() != "" {
		a.Add(settings.Entry{Key: key, Value: value.Word(), Origin: value.At})
	}
}

// checkChoice speaks of the field as the file has it, and not of the setting that it becomes.
func (a *application) checkChoice(spec *tree.Node, name string, choices ...string) {
	value := spec.Get(name)
	a.err = cmp.Or(a.err, value.Want(tree.Scalar, name))
	if value.Word() != "" && !slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value.Word()) }) {
		a.err = cmp.Or(a.err, value.At.Errorf("%s: %s is not one of %s", name, settings.Quote(value.Word()), strings.Join(choices, ", ")))
	}
}

func (a *application) addAll(prefix string, parent *tree.Node, name string) {
	values := cmp.Or(parent.Get(name), &tree.Node{})
	a.err = cmp.Or(a.err, values.Want(tree.Mapping, name))
	for _, field := range values.Fields {
		a.add(prefix+field.Key, field.Value)
	}
}

func (a *application) addRole(role string, fields *tree.Node) {
	a.err = cmp.Or(a.err, fields.Want(tree.Mapping, role))
	for _, field := range roleFields {
		a.add(strings.Replace(field.key, "ROLE", role, 1), fields.Get(field.name))
	}
	a.err = cmp.Or(a.err, mistypedField(role, fields, "memory", "memoryLimit", "memoryOverhead", "javaOptions"))
	a.addAll(variablePrefixes[role], fields, "envVars")
	variables, err := fields.ListOf("env", tree.Mapping)
	a.err = cmp.Or(a.err, err)
	for _, variable := range variables {
		a.add(variablePrefixes[role]+variable.Get("name").Word(), variable.Get("value"))
	}
	for _, name := range []string{"template", "envFrom"} {
		if unread := fields.Get(name); unread != nil {
			a.Assume(unread.At, "the %s's %s changes nothing: oomlab does not read it", role, name)
		}
	}
}

// mistypedField refuses a size that would be lost silently.
func mistypedField(parent string, fields *tree.Node, names ...string) error {
	for _, field := range cmp.Or(fields, &tree.Node{}).Fields {
		meant, ok := settings.Closest(field.Key, names, 2)
		if ok && !strings.EqualFold(field.Key, meant) {
			return field.Value.At.Errorf("%s is not a field of the %s; did you mean %s?", settings.Quote(field.Key), parent, meant)
		}
	}
	return nil
}
