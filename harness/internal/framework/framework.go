// Package framework knows how each framework launches a JVM. Each has one file,
// with its keys, its tasks, its launch rules and the lines that change a launch.
package framework

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// all lists the frameworks. Where the keys of several are set, the first counts.
var all = []*Framework{&tez, &spark, &flink, &mapReduce, &plain}

// Framework is something that launches JVMs.
type Framework struct {
	Name string
	Keys Keys
	// Prefixes start the keys that show this framework. Engine is Hive's name for it.
	Prefixes []string
	Engine   string
	// Weak start those of its keys that a whole cluster has, so that they give way to another framework's.
	Weak []string
	// Roles are its kinds of task, if it has several.
	Roles []Role
	// Running gives the roles that these settings launch, the default first. If it is nil, they launch all.
	Running func(*Conf) []Role
	// ReadsHadoop means that its rules depend on Hadoop's version.
	ReadsHadoop bool
	// FinalBindsJobs means that a final value binds later files of any format.
	FinalBindsJobs bool
	// Property writes a setting where the user's file has no syntax for one. It may be nil.
	Property func(key, value string) string

	Launch func(*Conf, Options) (Task, error)
}

// Role is a kind of task.
type Role struct {
	Name     string
	Phrase   string   // names it in a sentence
	Prefixes []string // of the keys that only this role reads
}

// Reads reports whether a key is for this role only.
func (r Role) Reads(key string) bool { return hasPrefix(key, r.Prefixes) }

func hasPrefix(key string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// Options say which launch is meant. What is left zero is assumed, and the plan says so.
type Options struct {
	Framework string
	Task      string
	Hadoop    int // 2 or 3
}

// Platform is what gives a task its container.
type Platform int

// The platforms.
const (
	Direct Platform = iota // the settings describe the container themselves
	YARN
	Kubernetes
)

// Task is what a framework makes of the settings.
type Task struct {
	Platform  Platform
	Size      Quantity // of the container, as granted
	Planned   Quantity // what the framework divides up, if the container is sized apart from that
	Options   []Option // the command line, weakest first
	Written   []Option // those of them that stand in the framework's keys
	Variables []Value  // weakest first
	Cores     Value    // that it asks YARN for
	CPULimit  float64
	LeastHeap int64    // with less, the framework does not start
	Shuffle   *Shuffle // nil if there is none to check

	// SizeIsSum means that the container is the heap, an overhead and Reserved
	// added up, so a smaller heap makes no room in it.
	SizeIsSum          bool
	Overhead, Reserved int64

	// OptionsInVariables means that new JVM options belong in one of java's variables.
	OptionsInVariables bool
	// Write gives the lines that make an edit, and WriteVariable the line that sets a variable.
	Write         func(Edit) []string
	WriteVariable func(name, value string) string
}

// Edit is a change to a task's container and JVM options.
type Edit struct {
	Container int64 // 0 leaves it as it is
	Options   []Option
	// AsSet asks for lines that do what --set does, in whatever file they are
	// pasted. Keys are the framework's settings that are pasted with them.
	AsSet bool
	Keys  []string
}

// Shuffle is the settings of a merge manager. Each has its default if it is not set.
type Shuffle struct {
	Buffer, Single, Merge Value // fractions
	Total                 Value // the bytes of which Buffer is a fraction, if not the heap
}

// Names lists the frameworks.
func Names() []string {
	var names []string
	for _, f := range all {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return names
}

// TaskNames lists the roles of all frameworks.
func TaskNames() []string {
	var names []string
	for _, f := range all {
		for _, role := range f.Roles {
			names = append(names, role.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Named finds a framework.
func Named(name string) (*Framework, error) {
	i := slices.IndexFunc(all, func(f *Framework) bool { return f.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("%q is not a framework: write one of %s", name, strings.Join(Names(), ", "))
	}
	return all[i], nil
}

// Detect tells the framework from Hive's engine, or else from the keys that
// bear on memory, or else from any keys. It reports whether anything showed it.
func Detect(c *Conf) (f *Framework, shown bool) {
	engine := strings.ToLower(strings.TrimSpace(c.Values[hiveEngine].Text))
	for _, f := range all {
		if engine != "" && f.Engine == engine {
			return f, true
		}
	}
	strong := maps.Clone(c.Values)
	for _, f := range all {
		maps.DeleteFunc(strong, func(key string, _ Value) bool { return hasPrefix(key, f.Weak) })
	}
	for _, values := range []map[string]Value{strong, c.Values, c.Unknown} {
		for _, f := range all {
			if hasKey(values, f.Prefixes...) {
				return f, true
			}
		}
	}
	return &plain, false
}

func hasKey(values map[string]Value, prefixes ...string) bool {
	for name := range values {
		if hasPrefix(name, prefixes) {
			return true
		}
	}
	return false
}
