package framework

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/settings"
)

// Quantity is a size, and where it came from.
type Quantity struct {
	Bytes  int64
	Set    bool
	Origin settings.Origin
	How    string
}

// Ignored is a setting that was written and has no effect.
type Ignored struct {
	Key, Value, Why string
	Origin          settings.Origin
	Change          string // what would give it effect
	// Unless holds the options that a start script may yet pass on, as many do with JAVA_OPTS.
	Unless []string
}

// Value is a setting that stands once all layers are merged.
type Value struct {
	Key    string // as written
	Text   string
	Origin settings.Origin
	Order  int              // among all entries, from 1; 0 when it is not set
	Format *settings.Format // never nil in one that is set
}

// IsSet reports whether any layer gave the value.
func (v Value) IsSet() bool { return v.Order > 0 }

// Number reads a canonical value. An empty one is 0.
func (v Value) Number() float64 {
	n, _ := strconv.ParseFloat(v.Text, 64)
	return n
}

// Quantity reads a canonical size, or a default.
func (v Value) Quantity() Quantity {
	if v.Text == "" {
		return Quantity{}
	}
	bytes, _ := jvm.ParseSize(v.Text)
	if Knows(v.Key) && typeOf(v.Key).countsMB {
		bytes *= jvm.MiB
	}
	return Quantity{Bytes: bytes, Set: true, Origin: v.Origin, How: v.Key}
}

// Conf is all layers laid over each other.
type Conf struct {
	Values  map[string]Value // the known settings, by their current names
	Unknown map[string]Value // kept for ${key} to refer to
	Finals  map[string]settings.Origin
	Env     map[string]Value
	Options []Option // given on their own, outside any setting
	Memory  Value

	Format   *settings.Format               // of the last file; never nil
	Property func(key, value string) string // writes a setting if Format cannot; may be nil
	// WriteMemory writes the container's size in the last format that has a syntax for it. It may be nil.
	WriteMemory func(mebibytes int64) string

	// DriverFault is a size of Spark's driver that cannot be known. No other launch depends on it.
	DriverFault error

	Assumed []string
	Ignored []Ignored
}

// first gives the first of these settings that is set.
func (c *Conf) first(names ...string) Value {
	for _, name := range names {
		if v := c.Values[name]; v.IsSet() {
			return v
		}
	}
	return Value{}
}

// valueOr gives a setting, or its default.
func (c *Conf) valueOr(name, text string) Value {
	return cmp.Or(c.Values[name], Value{Key: name, Text: text, Origin: settings.Default})
}

// positive gives a size setting. Hadoop's -1 and 0 mean that it is not set.
func (c *Conf) positive(name string) Value {
	if v := c.Values[name]; v.Number() > 0 {
		return v
	}
	return Value{}
}

// size is the container that is asked for: the later of a framework's setting and "memory".
func (c *Conf) size(setting Value) Quantity {
	if c.Memory.Order > setting.Order {
		return c.Memory.Quantity()
	}
	return setting.Quantity()
}

// variablesUnder gives the variables that have a key each, after this prefix.
func (c *Conf) variablesUnder(prefix string) []Value {
	var variables []Value
	for key, v := range c.Values {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			v.Key = name
			variables = append(variables, v)
		}
	}
	return variables
}

// Assume notes something that had to be chosen or could not be seen.
func (c *Conf) Assume(at settings.Origin, format string, args ...any) {
	c.Assumed = append(c.Assumed, at.Errorf(format, args...).Error())
}

// Ignore notes a setting that has no effect, if it is set.
func (c *Conf) Ignore(v Value, why, change string) {
	if v.IsSet() && v.Text != "" {
		c.Ignored = append(c.Ignored, Ignored{Key: v.Key, Value: v.Text, Origin: v.Origin, Why: why, Change: change})
	}
}

// Line writes a setting under the name that the user has for it, in the format
// of the last file. One that a job cannot override keeps its own file's format.
func (c *Conf) Line(key, text string) string {
	name := CurrentName(key)
	format, current := c.Format, c.Values[name]
	_, final := c.Finals[name]
	if final || yarnKeys.Types[name] != nil || format.Container {
		format = cmp.Or(current.Format, format)
	}
	switch key = cmp.Or(current.Key, key); {
	case format.Property != nil:
		return format.Property(key, text)
	case c.Property != nil:
		return c.Property(key, text)
	}
	return key + "=" + text
}

// SizeLine is Line for a key that counts MB.
func (c *Conf) SizeLine(key string, bytes int64) string {
	return c.Line(key, fmt.Sprint(mebibytesUp(bytes)))
}

// Together makes one change of several lines, each of them once.
func (c *Conf) Together(lines ...string) string {
	var distinct []string
	for _, line := range lines {
		if !slices.Contains(distinct, line) {
			distinct = append(distinct, line)
		}
	}
	if c.Format.Join != nil {
		return c.Format.Join(distinct)
	}
	return strings.Join(distinct, c.Format.Separator+"\n")
}

func mebibytesUp(bytes int64) int64 { return (bytes + jvm.MiB - 1) / jvm.MiB }
