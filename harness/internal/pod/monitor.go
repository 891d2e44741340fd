package pod

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/host"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/sandbox/cgroup"
	"oomlab/harness/internal/sandbox/process"
	"oomlab/harness/internal/trial"
)

// monitor runs the trial, and then keeps its result for the harness.
func monitor() error {
	defer func() { _ = os.WriteFile(endedFile, nil, 0o644) }()
	runtime.GOMAXPROCS(2) // a large node must not make the monitor large
	task, err := readTask()
	if err != nil {
		return err
	}
	var result Result
	if task.Spec == nil {
		result.Image = inspect(task.Holds)
	} else {
		result.Recording, err = runTrial(task)
	}
	if errors.Is(err, errAbandoned) {
		return err
	}
	if err != nil {
		result.Error, result.TakenAway = err.Error(), errors.Is(err, cgroup.ErrKilledFromOutside)
	}
	result.Output = Offsets{sizeOf(stdoutFile), sizeOf(stderrFile)}
	if err := writeJSON(ResultFile, result); err != nil {
		return err
	}
	time.Sleep(Keep) // the harness deletes the pod long before
	return nil
}

func readTask() (Task, error) { return readJSON[Task](filepath.Join(TaskDir, TaskFile)) }

func runTrial(task Task) (trial.Recording, error) {
	// The connection stays open for as long as the trial runs. Closing it ends a workload that has not started.
	waiting, err := acceptWorkload()
	if err != nil {
		return trial.Recording{}, err
	}
	defer func() { _ = waiting.conn.Close() }()
	spec := *task.Spec
	spec.BaseEnv = waiting.Env
	if task.HasLoad() && !await(loadSocket) {
		return trial.Recording{}, errors.New("the load's container has not started")
	}

	var streams trial.Streams
	if task.Attached {
		out, outErr := os.Create(stdoutFile)
		errs, errsErr := os.Create(stderrFile)
		if err := errors.Join(outErr, errsErr); err != nil {
			return trial.Recording{}, err
		}
		defer func() { _, _ = out.Close(), errs.Close() }()
		streams.Out, streams.Err = out, errs
	}
	if err := os.Setenv("OOMLAB_CACHE", cacheDir); err != nil {
		return trial.Recording{}, err
	}
	recording, err := trial.Run(context.Background(), containers{task: task, workload: waiting}, spec, streams)
	recording.Node = describeNode()
	return recording, err
}

// describeNode leaves the name to the harness.
func describeNode() *evidence.Node {
	node := &evidence.Node{Arch: runtime.GOARCH}
	node.Kernel, _ = host.KernelVersion()
	cpus, _ := cpu.Info()
	if len(cpus) > 0 {
		node.CPU, node.Cores = strings.TrimSpace(cpus[0].ModelName), len(cpus)
	}
	return node
}

// containers is the runtime of one pod. The readiness check runs as a process in the monitor's
// own container, which has the workload's image.
type containers struct {
	process.Runtime
	task     Task
	workload *waiting
}

func (c containers) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	switch {
	case spec.Beside == nil:
		if len(spec.Command) == 0 {
			spec.Command = c.task.Entrypoint
		}
		return c.workload.start(spec, c.task.HasInput)
	case slices.Equal(spec.Command, c.task.Spec.Service.Check.Command):
		return c.Runtime.Start(ctx, spec)
	default:
		return startLoad(spec)
	}
}

func notStarted(reason, image string) error {
	return &sandbox.NotStartedError{Reason: fmt.Sprintf("%s (in image %s): name an image that has it", reason, image)}
}

func environment() map[string]string { return toMap(os.Environ()) }

func toMap(pairs []string) map[string]string {
	env := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}
