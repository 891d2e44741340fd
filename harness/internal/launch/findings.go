package launch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"oomlab/harness/internal/framework"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/settings"
)

// Finding is advice on a plan, with the change to make in the user's own keys.
type Finding struct {
	ID FindingID
	// Key is the setting, variable or flag that it is about: a flag by its
	// canonical name, and the container as "memory".
	Key             string
	Message, Change string
	// Unless holds options that disprove it, if a JVM is seen to have them.
	Unless []string
}

// FindingID is a kind of finding.
type FindingID string

// The findings. docs/settings.md says when each is made.
const (
	IgnoredOptions                 FindingID = "ignored-options"
	MisspeltKey                    FindingID = "misspelt-key"
	WillNotStart                   FindingID = "will-not-start"
	HeapNotSet                     FindingID = "heap-not-set"
	InitialHeapExceedsMax          FindingID = "initial-heap-exceeds-max"
	HeapExceedsContainer           FindingID = "heap-exceeds-container"
	HeapPlusDirectExceedsContainer FindingID = "heap-plus-direct-exceeds-container"
	ProcessExceedsContainer        FindingID = "process-exceeds-container"
	ShuffleExceedsHeap             FindingID = "shuffle-exceeds-heap"
	ShuffleRefused                 FindingID = "shuffle-refused"
	DirectCapDefeated              FindingID = "direct-cap-defeated"
	PmemCheckOff                   FindingID = "pmem-check-off"
	ContainerExceedsMaximum        FindingID = "container-exceeds-maximum"
	IdleCores                      FindingID = "idle-cores"
)

// Findings lists what is likely to go wrong with a plan.
func Findings(p Plan) []Finding {
	var findings []Finding
	for _, rule := range []func(Plan) []Finding{
		ignoredSettings, ignoredOptions, misspeltKeys, misspeltFlags, passedOver, launcherOptions, twoCollectors, tinyHeap,
		unboundedHeap, initialOverMax, overContainer, overLimit, shuffle, explicitGC, monitorOff, overMaximum, idleCores,
	} {
		findings = append(findings, rule(p)...)
	}
	return findings
}

func finding(id FindingID, key, change, format string, args ...any) []Finding {
	return []Finding{{ID: id, Key: key, Message: fmt.Sprintf(format, args...), Change: change}}
}

// Unread lists the findings about settings that nothing reads. A trial runs without those settings.
func Unread(p Plan) []Finding {
	return slices.Concat(ignoredSettings(p), misspeltKeys(p), misspeltFlags(p))
}

func ignoredSettings(p Plan) (findings []Finding) {
	for _, i := range p.Ignored {
		message := fmt.Sprintf("%s at %s is ignored: %s", i.Key, i.Origin, i.Why)
		findings = append(findings, Finding{ID: IgnoredOptions, Key: i.Key, Message: message, Change: i.Change, Unless: i.Unless})
	}
	return findings
}

func ignoredOptions(p Plan) (findings []Finding) {
	heap, fixed := p.option(jvm.MaxHeap)
	percentage, ok := p.option(framework.MaxRAMPercentage)
	if ok && fixed {
		findings = append(findings, finding(IgnoredOptions, framework.MaxRAMPercentage, p.removal(framework.MaxRAMPercentage), "%s at %s is ignored beside %s", percentage, percentage.Origin, heap)...)
	}
	own, ok := framework.Last(p.task.Written, jvm.MaxHeap)
	if ok && heap.How != "" && own.Flag() != heap.Flag() {
		findings = append(findings, finding(IgnoredOptions, jvm.MaxHeap, p.optionLine(own.Text), "%s at %s is ignored beside %s", own, own.Origin, heap)...)
	}
	return findings
}

// removal names every place where a flag is given.
func (p Plan) removal(name string) string {
	var lines []string
	for _, o := range p.taken {
		if o.Flag().Name == name {
			lines = append(lines, fmt.Sprintf("remove %s at %s", o, o.Origin))
		}
	}
	return strings.Join(slices.Compact(lines), "\n")
}

func misspeltKeys(p Plan) (findings []Finding) {
	for _, key := range slices.Sorted(maps.Keys(p.conf.Unknown)) {
		if meant, ok := framework.Misspelt(key); ok {
			findings = append(findings, finding(MisspeltKey, key, "rename it to "+meant, "%s at %s is ignored: the key is %s", key, p.conf.Unknown[key].Origin, meant)...)
		}
	}
	return findings
}

var sizingFlags = []string{jvm.MaxHeap, jvm.MaxDirect, framework.MaxRAMPercentage, "MaxMetaspaceSize"}

func misspeltFlags(p Plan) (findings []Finding) {
	for _, o := range p.taken {
		name := o.Flag().Name
		if jvm.TypeOf(name) != jvm.Unknown || !strings.HasPrefix(o.Text, "-XX:") || settings.PassedOver(o.Text) {
			continue
		}
		if meant, ok := settings.Closest(name, sizingFlags, (len(name)+1)/4); ok {
			findings = append(findings, finding(MisspeltKey, name, "rename it to "+meant, "%s at %s sets nothing: the flag is %s", name, o.Origin, meant)...)
		}
	}
	return findings
}

func twoCollectors(p Plan) []Finding {
	on := framework.Collectors(p.taken)
	if len(on) < 2 {
		return nil
	}
	return finding(WillNotStart, on[0].Flag().Name, p.removal(on[0].Flag().Name), "the JVM refuses two collectors: %s, and %s at %s", on[0], on[1], on[1].Origin)
}

// tinyHeap catches a size whose unit was left out.
func tinyHeap(p Plan) []Finding {
	o, ok := p.option(jvm.MaxHeap)
	bytes := o.Quantity().Bytes
	if ok && bytes > 0 && bytes < jvm.MiB && strings.HasSuffix(o.Text, o.Flag().Value) {
		return finding(WillNotStart, jvm.MaxHeap, p.optionLine(o.Text+"m"), "%s at %s is too small a heap: a size with no unit counts bytes", o, o.Origin)
	}
	return nil
}

func explicitGC(p Plan) []Finding {
	o, _ := p.option("DisableExplicitGC")
	if o.Flag().Value != "true" || !p.MaxDirect.Set {
		return nil
	}
	return finding(DirectCapDefeated, "DisableExplicitGC", p.removal("DisableExplicitGC"),
		"%s defeats the direct cap of %s: at the cap the JVM calls System.gc() to free old buffers, and without that it throws", o.Text, jvm.Human(p.MaxDirect.Bytes))
}

// cluster is empty for a task that YARN does not run.
func (p Plan) cluster() framework.Cluster {
	if p.task.Platform == framework.Kubernetes {
		return framework.Cluster{}
	}
	return p.conf.Cluster()
}

func monitorOff(p Plan) []Finding {
	off := p.cluster().Unchecked
	if !off.IsSet() || p.Monitor.Strict {
		return nil
	}
	return finding(PmemCheckOff, off.Key, p.conf.Line(off.Key, p.cluster().Checked),
		"%s is %s at %s: that hides a container's excess, and the node still pays for it", off.Key, off.Text, off.Origin)
}
