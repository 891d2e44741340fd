package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"oomlab/harness/internal/build"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/lab"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/revision"
	"oomlab/harness/internal/sandbox"
)

// examination is what doctor found of one thing.
type examination struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Required bool   `json:"required"`
	Detail   string `json:"detail"`
}

func (a *app) doctorCommand() *cobra.Command {
	var place lab.Place
	var format string
	cmd := &cobra.Command{Use: "doctor", Short: "Check that this machine can run the scenarios", Args: cobra.NoArgs}
	placeFlags(cmd, &place)
	templateFlag(cmd, &place.Kubernetes)
	textOrJSONFlag(cmd, &format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		checks := examine(cmd.Context(), place)
		var text strings.Builder
		var missing error
		for _, check := range checks {
			state := "ok"
			if !check.OK && check.Required {
				state, missing = "MISSING", errors.Join(missing, errors.New(check.Detail))
			} else if !check.OK {
				state = "limited"
			}
			fmt.Fprintf(&text, "%s\t%s\t%s\n", state, check.Name, check.Detail)
		}
		if format == "json" {
			return errors.Join(missing, json.NewEncoder(a.stdout).Encode(struct {
				Version int           `json:"version"`
				Checks  []examination `json:"checks"`
			}{result.Version, checks}))
		}
		return errors.Join(missing, a.writeTable(text.String()))
	}
	return cmd
}

// checker is a runtime that can find out whether it would start a trial.
type checker interface {
	Check(ctx context.Context) error
}

func examine(ctx context.Context, place lab.Place) (checks []examination) {
	add := func(name string, required bool, detail string, err error) {
		if err != nil {
			detail = err.Error()
		}
		checks = append(checks, examination{Name: name, OK: err == nil, Required: required, Detail: detail})
	}
	m, runtimeErr := lab.Open(ctx, place)
	// With an engine, a workload's own image can bring Java, and a release can run any command.
	// Only some built-in workloads need Maven.
	jdk, err := build.FindCompiler(ctx)
	add("JDK", !m.Can.Containers && !build.CarriesProbe(), jdk.Version+" in "+jdk.Home, err)
	maven, err := build.FindMaven()
	add("Maven", false, maven, err)

	add("runtime", true, m.Choice, runtimeErr)
	if engine, ok := m.Runtime.(checker); ok {
		add("containers", true, "the engine can start one", engine.Check(ctx))
	}
	cluster, isLocal := m.Cluster(), place.Runtime != sandbox.Kubernetes
	switch {
	case cluster != nil:
		add("nodes", true, "pods go to those with linux/"+place.Arch(), cluster.CheckProgram())
		add("permissions", true, "this user has all that are needed", cluster.CheckAccess(ctx))
		add("Jobs", true, "the API server accepts one; none was started", cluster.Check(ctx))
	case m.Can.NoCap != "":
		add("cgroup cap", false, "", errors.New(m.Can.NoCap+": cases that need one are skipped"))
	case isLocal:
		add("cgroup cap", false, "the engine can set one", nil)
	}

	scratch, err := build.Scratch()
	if err == nil {
		err = os.Remove(scratch)
	}
	cache, _ := build.CacheDir()
	add("cache", true, cache, err)

	const shortTargets = 2 * jvm.GiB
	err = nil
	if m.Can.FreeMemory < shortTargets {
		err = fmt.Errorf("%s is free, and the reproductions may need %s", jvm.Human(m.Can.FreeMemory), jvm.Human(shortTargets))
	}
	if isLocal {
		add("memory", false, fmt.Sprintf("%s free, %d cores", jvm.Human(m.Can.FreeMemory), m.Environment.Cores), err)
	}
	add("git", false, "for gate --baseline-ref", revision.Available())
	return checks
}
