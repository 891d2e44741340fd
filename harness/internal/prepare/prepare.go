// Package prepare turns a case into a Job. It builds what the case needs, and runs nothing.
package prepare

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"oomlab/harness/internal/build"
	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/launch"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/secret"
	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/trial"
)

const defaultTimeout = 10 * time.Minute

// Job is all that is needed to run a case's trials and judge them. It is plain data.
type Job struct {
	Spec     trial.Spec
	Plan     result.Plan
	Wanted   []string           // the options that the JVM should take
	Scripted bool               // a script or an image starts java, and may take them in a variable of its own
	Unread   []launch.Finding   // the settings that have no effect
	JDKLines []settings.JDKLine // of its options files
	Warnings []string
	Identity []string // tells one build of the workload from another
}

// Capabilities say what the place where jobs run can do.
type Capabilities struct {
	Containers bool   // it runs images, and can limit their CPU
	NoCap      string // why it cannot set a kernel cap, or "" if it can
	Cores      int    // 0 when unknown
	FreeMemory int64  // 0 when unknown
}

// Untestable says that a case cannot be run here, although other cases may.
type Untestable struct{ Reason string }

func (u Untestable) Error() string { return u.Reason }

// Cluster looks at images that only its nodes can fetch.
type Cluster interface {
	Inspect(ctx context.Context, name string, use ImageUse) (sandbox.Image, error)
}

// ImageUse is what a job takes from an image.
type ImageUse int

// The uses of an image.
const (
	AsBase         ImageUse = iota // its Java
	WithCommand                    // its user, files and variables too
	WithEntrypoint                 // its command too
)

// Preparer makes jobs for one place.
type Preparer struct {
	Can       Capabilities
	Images    build.Engine // needed when Can.Containers is set, unless Cluster is
	Cluster   Cluster
	BaseImage string
	NoProbe   bool
	// Attached means that the workload is the user's own command line: it gets their variables, and has no time limit.
	Attached bool
	Secrets  *secret.Masker // learns each case's secrets
	Progress io.Writer
}

// draft is a job while it is made.
type draft struct {
	*Preparer
	Config
	job Job
}

func (d *draft) warn(format string, args ...any) {
	d.job.Warnings = append(d.job.Warnings, fmt.Sprintf(format, args...))
}

// Prepare makes a case's job. With an Untestable error, the job still describes its plan.
func (p *Preparer) Prepare(ctx context.Context, c Config) (Job, error) {
	c.LearnSecrets(p.Secrets)
	c, uninspected := p.Inspect(ctx, c)
	d := &draft{Preparer: p, Config: c}
	d.job.Spec = trial.Spec{Timeout: c.Timeout, Allow: c.AllowErrors}
	if !p.Attached && c.Timeout == 0 {
		d.job.Spec.Timeout = defaultTimeout + c.Workload.Duration
	}
	d.job.Unread, d.job.JDKLines = launch.Unread(c.Plan), c.JDKLines()
	d.job.Wanted, d.job.Scripted = c.Plan.Wanted(), c.Workload.HasScript()
	d.setLimits()
	d.setEnvironment()
	d.describe()
	if err := cmp.Or(d.checkMachine(), uninspected); err != nil {
		return d.job, err
	}
	if err := d.setProgram(ctx); err != nil {
		return d.job, err
	}
	if err := d.setProbe(ctx); err != nil {
		return d.job, err
	}
	for name, value := range d.job.Spec.BaseEnv {
		p.Secrets.LearnEnv(name, value)
	}
	d.job.Plan.Image = d.job.Spec.Sandbox.Image
	d.job.Plan.Probe = d.job.Spec.ProbeJar != ""
	return d.job, nil
}

func (d *draft) checkMachine() error {
	free := d.Can.FreeMemory
	switch {
	case d.Can.NoCap != "" && d.job.Spec.Enforce == evidence.Cgroup:
		return Untestable{d.Can.NoCap}
	case free > 0 && d.NeedsMemory > free:
		return Untestable{fmt.Sprintf("it needs %s of free memory, and there is %s", jvm.Human(d.NeedsMemory), jvm.Human(free))}
	case free > 0 && d.Plan.Container.Bytes > free:
		d.warn("the container is larger than this machine's free memory: the machine may run out before the limit is reached")
	}
	return nil
}

// setProbe does without the probe only for the user's own program, which may be run where no JDK is.
func (d *draft) setProbe(ctx context.Context) error {
	if d.NoProbe {
		return nil
	}
	probe, err := build.Probe(ctx, d.Progress)
	switch {
	case err == nil:
		d.job.Spec.ProbeJar = probe.Jar()
	case d.Workload.Builtin != "" || ctx.Err() != nil:
		return err
	default:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		d.warn("the probe could not be built, so heap and direct figures are absent: %s", reason)
	}
	return nil
}

// describe records the plan as results show it.
func (d *draft) describe() {
	p, box := d.Plan, d.job.Spec.Sandbox
	command := d.Expand(d.Workload.Command)
	d.job.Plan = result.Plan{
		Workload: cmp.Or(builtinLabel(d.Workload), strings.Join(command, " "), d.Workload.Image),
		Builtin:  d.Workload.Builtin, Command: command, Framework: p.Framework, Assumed: p.Assumed, Container: p.Container.Bytes,
		Options: p.Options, Env: maps.Clone(box.Env), Settings: p.Settings, Params: d.Params,
		CPUs: box.CPUs, Enforce: d.job.Spec.Enforce, PollMs: float64(p.Monitor.Interval) / float64(time.Millisecond),
	}
	own, _ := jvm.CommandOptions(command)
	flags := jvm.Effective(jvm.Ordered(box.Env, slices.Concat(p.Options, own)))
	d.job.Plan.MaxHeap, _ = strconv.ParseInt(flags["MaxHeapSize"], 10, 64)
	direct, err := strconv.ParseInt(flags["MaxDirectMemorySize"], 10, 64)
	if err == nil {
		d.job.Plan.MaxDirect = &direct
	}
}
