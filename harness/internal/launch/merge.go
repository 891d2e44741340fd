package launch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oomlab/harness/internal/framework"
	"oomlab/harness/internal/settings"
)

// merged is all layers laid over each other.
type merged struct {
	framework.Conf
	passed     []string // variables that a shell puts on the command line
	jdk        int      // 0 if nothing says
	inCommand  []string // the options, and the names of variables, in a container's command
	start      settings.Start
	startAt    settings.Origin
	cpus       float64
	kernelCaps bool // a container's description gave a memory limit
}

// noFormat stands for that of a layer of single entries.
var noFormat = &settings.Format{}

// merge lays the layers over each other. A final value always binds a site's
// later files, and with finalBindsJobs later files of any format.
func merge(layers []settings.Layer, finalBindsJobs bool) *merged {
	c := &merged{Conf: framework.Conf{
		Values: map[string]framework.Value{}, Unknown: map[string]framework.Value{}, Env: map[string]framework.Value{},
		Finals: map[string]settings.Origin{}, Format: noFormat,
	}}
	order := 0
	for _, layer := range layers {
		c.Assumed = append(c.Assumed, layer.Assumed...)
		c.Format = cmp.Or(layer.Format, c.Format)
		c.jdk = cmp.Or(layer.JDK, jdkOfImage(layer.Image), c.jdk)
		if layer.Start != settings.StartUnsaid {
			c.start, c.startAt = layer.Start, layer.StartAt
		}
		format := cmp.Or(layer.Format, noFormat)
		if format.Memory != nil {
			c.WriteMemory = format.Memory
		}
		bound := format.Site || finalBindsJobs && layer.Format != nil
		for _, e := range layer.Entries {
			order++
			if len(layer.Command) > 0 && (e.Kind == settings.Option || e.Kind == settings.OptionsFrom) {
				c.inCommand = append(c.inCommand, cmp.Or(e.Value, e.Key))
			}
			c.add(e, framework.Value{Key: e.Key, Text: e.Value, Origin: e.Origin, Order: order, Format: format}, bound)
		}
	}
	return c
}

func (c *merged) add(e settings.Entry, v framework.Value, bound bool) {
	switch e.Kind {
	case settings.Property:
		c.define(v, e.Final, bound)
	case settings.Option:
		c.Options = append(c.Options, framework.Option{Text: e.Value, Origin: e.Origin, Override: e.Override})
	case settings.OptionsFrom:
		c.Options = append(c.Options, framework.Option{Key: e.Key, Origin: e.Origin})
		c.passed = append(c.passed, e.Key)
	case settings.Env:
		c.Env[e.Key] = v
	case settings.Memory:
		c.Memory = v
		c.kernelCaps = c.kernelCaps || v.Format.Container
	case settings.CPUs:
		c.cpus = v.Number()
	}
}

func (c *merged) define(v framework.Value, final, bound bool) {
	name, values := framework.CurrentName(v.Key), c.Values
	known := framework.Knows(name)
	if !known {
		values = c.Unknown
	}
	old := values[name]
	at, locked := c.Finals[name]
	if locked && bound {
		if known && strings.TrimSpace(old.Text) != strings.TrimSpace(v.Text) {
			c.Ignore(v, "it is final at "+at.String(), "change it at "+at.String()+", or remove <final> there")
		}
		return
	}
	if final {
		c.Finals[name] = v.Origin
	}
	if final && v.Text == "" {
		return // it locks whatever stands
	}
	if v.Format.Session && old.IsSet() && len(old.Text)*strings.Count(v.Text, "${") <= settings.MaxValue {
		v.Text = strings.ReplaceAll(v.Text, "${"+v.Key+"}", old.Text)
	}
	values[name] = v
}

// settle expands and checks each known setting.
func (c *merged) settle() error {
	settled := map[string]framework.Value{}
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		v := c.Values[name]
		text, err := c.expand(v)
		if err != nil {
			return err
		}
		if framework.HoldsOptions(name) && strings.Contains(text, "\n") {
			c.Assume(v.Origin, "the line breaks in %s are spaces; Hadoop keeps them, so write the value on one line", v.Key)
		}
		v.Text, err = framework.Canonical(v.Key, text)
		switch unset := reference.FindString(text); {
		case err == nil:
			settled[name] = v
		case unset == "":
			return v.Origin.Errorf("%v", err)
		case framework.SizesLaunch(name):
			fault := v.Origin.Errorf("%s depends on %s, which these files do not set", v.Key, unset)
			if !framework.OnlyDriverReads(name) {
				return fault
			}
			c.DriverFault = cmp.Or(c.DriverFault, fault)
			fallthrough
		default:
			c.Assume(v.Origin, "%s refers to a variable that is not set, so it is ignored", v.Key)
		}
	}
	c.Values = settled
	return nil
}
