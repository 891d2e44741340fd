package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/lab"
	"oomlab/harness/internal/prepare"
	"oomlab/harness/internal/report"
	"oomlab/harness/internal/scenario"
	"oomlab/harness/internal/settings"
)

// parsed is a flag read by the same function as its key in a scenario.
type parsed[T any] struct {
	target *T
	parse  func(string) (T, error)
	kind   string
	text   string
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }
func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	*p.target, err = p.parse(text)
	return err
}

func flag[T any](cmd *cobra.Command, target *T, parse func(string) (T, error), name, kind, usage string) {
	cmd.Flags().Var(&parsed[T]{target: target, parse: parse, kind: kind}, name, usage)
}

// choiceFlag lists its choices in the help, and completes them in a shell.
func choiceFlag[T any](cmd *cobra.Command, target *T, parse func(string) (T, error), name, usage string, choices ...string) {
	const widest = 36 // or the help of every flag moves to the right
	kind := strings.Join(choices, "|")
	if len(kind) > widest {
		kind, usage = "name", usage+": "+strings.Join(choices, ", ")
	}
	flag(cmd, target, parse, name, kind, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// outputFlags say where results are kept and how they are shown.
type outputFlags struct {
	results string
	format  report.Format
}

func (f *outputFlags) register(cmd *cobra.Command) {
	f.format = report.Text
	resultsFlag(cmd, &f.results)
	choiceFlag(cmd, &f.format, report.ParseFormat, "format", "the report's format (default text)", "text", "json", "markdown", "junit", "html", "csv")
}

func resultsFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "results", "results", "the `folder` that holds stored runs")
}

// trialFlags are the flags of every command that runs trials.
type trialFlags struct {
	settingsFlags
	outputFlags
	lab     lab.Lab
	enforce evidence.Enforcement
	trials  int
	timeout time.Duration
}

func (f *trialFlags) register(cmd *cobra.Command) {
	f.settingsFlags.register(cmd)
	f.outputFlags.register(cmd)
	placeFlags(cmd, &f.lab.Place)
	templateFlag(cmd, &f.lab.Kubernetes)
	flag(cmd, &f.lab.Kubernetes.PendingTimeout, scenario.ParseDuration, "pending-timeout", "duration", "on Kubernetes, how long a pod may wait to start (default 2m)")
	choiceFlag(cmd, &f.enforce, scenario.ParseEnforcement, "enforce", "how the container's size is held (default pmem, or cgroup for a size from a manifest)", "pmem", "cgroup", "none")
	flag(cmd, &f.timeout, scenario.ParseDuration, "timeout", "duration", "end a trial that runs longer than this")
	flag(cmd, &f.lab.Parallel, scenario.ParseTrials, "parallel", "N", "the most trials to run at one time (default 1)")
	cmd.Flags().BoolVar(&f.lab.NoProbe, "no-probe", false, "do not load the Java agent that reports heap and direct memory")
	cmd.Flags().StringVar(&f.lab.BaseImage, "base-image", os.Getenv("OOMLAB_BASE_IMAGE"), "an `image` with Java to run in, instead of one built from this machine's JDK")
}

func (f *trialFlags) registerTrials(cmd *cobra.Command, usage string) {
	flag(cmd, &f.trials, scenario.ParseTrials, "trials", "N", usage)
}

// load reads a scenario, and picks the named cases or all of them. Its settings files
// are read for the JDK that the first of them runs, unless --jdk names another.
func (f *trialFlags) load(ctx context.Context, name string, names []string) (scenario.Scenario, error) {
	read := func() (scenario.Scenario, error) {
		s, err := scenario.Load(name, f.readOptions())
		if err == nil {
			s.Cases, err = s.Select(names)
		}
		return s, badInput(err)
	}
	s, err := interruptible(ctx, read)
	if err != nil || f.jdk != 0 {
		return s, err
	}
	f.jdk = prepare.JDKVersion(ctx, s.Cases[0])
	if !slices.ContainsFunc(s.Cases, func(c scenario.Case) bool { return len(prepare.Config{Case: c}.JDKLines()) > 0 }) {
		return s, nil
	}
	return interruptible(ctx, read)
}

// interruptible lets Ctrl-C end a read that could block for ever, as that of a pipe can.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

// apply lays the command line over a case.
func (f *trialFlags) apply(c scenario.Case) (scenario.Case, error) {
	c.Enforce, c.Trials, c.Timeout = cmp.Or(f.enforce, c.Enforce), cmp.Or(f.trials, c.Trials), cmp.Or(f.timeout, c.Timeout)
	return f.overlay(c)
}

func (f *trialFlags) readOptions() settings.Options {
	return settings.Options{JDK: f.jdk, Container: f.container}
}

func completeScenario(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return scenario.Builtins(), cobra.ShellCompDirectiveDefault
}

func completeCase(cmd *cobra.Command) {
	_ = cmd.RegisterFlagCompletionFunc("case", func(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			s, _ := scenario.Load(args[0], settings.Options{})
			for _, c := range s.Cases {
				names = append(names, c.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

// resolve gives the launch of a case under the command line's overrides.
func (f *trialFlags) resolve(c scenario.Case) (prepare.Config, error) {
	c, err := f.apply(c)
	if err != nil {
		return prepare.Config{}, badInput(err)
	}
	config, err := prepare.Resolve(c)
	return config, badInput(err)
}

// loadOne is for a command that works on one case: the one named, or the first.
func (a *app) loadOne(ctx context.Context, f *trialFlags, name, caseName string) (scenario.Scenario, error) {
	var names []string
	if caseName != "" {
		names = append(names, caseName)
	}
	s, err := f.load(ctx, name, names)
	if err != nil {
		return s, err
	}
	if len(s.Cases) > 1 {
		a.say("case: %s, the scenario's first (--case names another)", s.Cases[0].Name)
	}
	s.Cases = s.Cases[:1]
	return s, nil
}
