package jvm

import (
	"strconv"
	"strings"
)

// Flag is an option in canonical form, so that two spellings of it compare
// equal. HotSpot's flags have the name and value that the JVM reports.
type Flag struct{ Name, Value string }

// The flags that bound memory.
const (
	MaxHeap     = "MaxHeapSize"
	InitialHeap = "InitialHeapSize"
	MaxDirect   = "MaxDirectMemorySize"
)

// Shorthands maps the -X options that take a size to the flags they set.
var Shorthands = map[string]string{"Xmx": MaxHeap, "Xms": InitialHeap, "Xmn": "MaxNewSize", "Xss": "ThreadStackSize"}

// ParseFlag puts an option in canonical form. One that sets no flag or property
// is its own name. A value that cannot be read stays as written.
func ParseFlag(option string) (Flag, bool) {
	if len(option) < 2 || option[0] != '-' {
		return Flag{Name: option}, false
	}
	flag, isShorthand := parseShorthand(option)
	if isShorthand {
		return flag, true
	}
	name, value, assigns := strings.Cut(option, "=")
	switch {
	case strings.HasPrefix(option, "-XX:+"):
		return Flag{option[len("-XX:+"):], "true"}, true
	case strings.HasPrefix(option, "-XX:-"):
		return Flag{option[len("-XX:-"):], "false"}, true
	case strings.HasPrefix(option, "-XX:") && assigns:
		name = name[len("-XX:"):]
		return Flag{name, canonical(name, value)}, true
	case strings.HasPrefix(option, "-D"):
		return Flag{name, value}, true
	}
	return Flag{Name: option}, true
}

func parseShorthand(option string) (Flag, bool) {
	if strings.HasPrefix(option, "-mx") || strings.HasPrefix(option, "-ms") {
		option = "-X" + option[1:] // the launcher still takes Java 1.1's spelling
	}
	end := min(len(option), len("-Xmx"))
	name, ok := Shorthands[option[1:end]]
	if !ok {
		return Flag{}, false
	}
	size, err := ParseSize(option[end:])
	if err != nil {
		return Flag{name, option[end:]}, true
	}
	if name == "ThreadStackSize" { // which counts KiB
		size = size/KiB + min(size%KiB, 1)
	}
	return Flag{name, strconv.FormatInt(size, 10)}, true
}

func canonical(name, value string) string {
	switch TypeOf(name) {
	case Text, Boolean:
	case Decimal:
		n, err := strconv.ParseFloat(value, 64)
		if err == nil {
			return strconv.FormatFloat(n, 'f', -1, 64)
		}
	default:
		n, err := ParseSize(value)
		if err == nil {
			return strconv.FormatInt(n, 10)
		}
	}
	return value
}

// Effective gives each flag's canonical value. The last one wins.
func Effective(options []string) map[string]string {
	flags := map[string]string{}
	for _, option := range options {
		flag, ok := ParseFlag(option)
		if !ok {
			continue
		}
		flags[flag.Name] = flag.Value
		if strings.HasPrefix(option, "-Xmn") {
			flags["NewSize"] = flag.Value
		}
	}
	return flags
}

// Number is a flag's effective value, or 0 if the options give it no whole number.
func Number(options []string, name string) int64 {
	n, _ := strconv.ParseInt(Effective(options)[name], 10, 64)
	return n
}

// IsCollector reports whether a flag chooses the garbage collector.
// The JVM refuses to start with two of them on.
func IsCollector(name string) bool {
	switch name {
	case "UseSerialGC", "UseParallelGC", "UseG1GC", "UseZGC", "UseShenandoahGC", "UseConcMarkSweepGC", "UseEpsilonGC":
		return true
	}
	return false
}
