// Package runnertest gives tests a runner whose workloads end as the test says.
package runnertest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/prepare"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/runner"
	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/scenario"
	"oomlab/harness/internal/secret"
	"oomlab/harness/internal/settings"
)

const MiB = jvm.MiB

// Ending is how a pretended JVM ends.
type Ending struct {
	RSS     int64 // 0 if it is gone before the first poll
	Output  string
	Code    int
	Command []string // what is seen to run, if not what was asked for
}

var (
	Fits       = Ending{RSS: 100 * MiB}
	Killed     = Ending{RSS: 64 << 30, Code: 143}
	HeapOOM    = Ending{RSS: 100 * MiB, Code: 1, Output: "java.lang.OutOfMemoryError: Java heap space\n\tat app.Merge.reserve(Merge.java:1)\n"}
	DirectOOM  = Ending{RSS: 100 * MiB, Code: 1, Output: "java.lang.OutOfMemoryError: Direct buffer memory\n"}
	MissingJar = Ending{Code: 1, Output: "Error: Unable to access jarfile app.jar\n"}
)

// Program gives the ending of a start, counted from 0.
type Program func(spec sandbox.Spec, start int) Ending

// InTurn ends each start in the next of the given ways, round and round.
func InTurn(endings ...Ending) Program {
	return func(_ sandbox.Spec, start int) Ending { return endings[start%len(endings)] }
}

// DirectCap is the last -XX:MaxDirectMemorySize of a command, in MiB.
func DirectCap(spec sandbox.Spec) int64 {
	return jvm.Number(spec.Command[1:], jvm.MaxDirect) / MiB
}

// Runtime runs nothing: each workload has ended by its first poll.
type Runtime struct {
	Program Program
	Started []sandbox.Spec
	Fault   error // of every start once FailAt have been made
	FailAt  int
}

func (*Runtime) Name() string                               { return sandbox.Local }
func (*Runtime) CannotCap() string                          { return "there is no engine" }
func (*Runtime) RemoveOrphans(context.Context) (int, error) { return 0, nil }

func (f *Runtime) Start(_ context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	if f.Fault != nil && len(f.Started) >= f.FailAt {
		return nil, f.Fault
	}
	box := fakeBox{f.Program(spec, len(f.Started))}
	if box.Command == nil {
		box.Command = spec.Command
	}
	f.Started = append(f.Started, spec)
	_, err := io.WriteString(spec.Stderr, box.Output)
	return box, err
}

type fakeBox struct{ Ending }

func (fakeBox) Facts() sandbox.Facts          { return sandbox.Facts{RootPID: 1, Started: time.Now()} }
func (fakeBox) Describe([]sandbox.Process)    {}
func (fakeBox) Signal(syscall.Signal) error   { return nil }
func (fakeBox) Close() error                  { return nil }
func (b fakeBox) Exit() (sandbox.Exit, error) { return sandbox.Exit{Code: b.Code, At: time.Now()}, nil }

func (fakeBox) Charged() sandbox.Charge { return sandbox.Charge{} }

func (b fakeBox) Sample() ([]sandbox.Process, error) {
	if b.RSS == 0 {
		return nil, nil
	}
	return []sandbox.Process{{PID: 1, RSS: b.RSS, Virtual: b.RSS, Command: b.Command}}, nil
}

func (fakeBox) Done() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}

type nowhere struct{}

func (nowhere) Save(result.Run) error { return nil }

func (nowhere) SaveTrial(_ string, number int, _ evidence.Trial, _ string) (string, error) {
	return fmt.Sprint(number), nil
}

func NewRunner(t *testing.T, p Program) (*runner.Runner, *Runtime) {
	t.Setenv("OOMLAB_CACHE", t.TempDir())
	runtime := &Runtime{Program: p}
	return &runner.Runner{
		Preparer: &prepare.Preparer{Can: prepare.Capabilities{NoCap: runtime.CannotCap()}, NoProbe: true, Secrets: secret.New()},
		Executor: runner.Local{Runtime: runtime}, Recorder: nowhere{}, Progress: io.Discard,
	}, runtime
}

// Resumed is a new runner with another's run, as it would be read from disk.
func Resumed(t *testing.T, old *runner.Runner, p Program) (*runner.Runner, *Runtime) {
	r, runtime := NewRunner(t, p)
	var stored result.Run
	if err := json.Unmarshal(Must(json.Marshal(old.Result())), &stored); err != nil {
		t.Fatal(err)
	}
	stored.Warnings = nil
	r.Resume(stored)
	return r, runtime
}

// Cases reads a scenario that runs a jar in 1000 MiB, with more lines.
func Cases(t *testing.T, more string) []scenario.Case {
	t.Helper()
	text := "version: 1\nworkload: {command: java -jar app.jar}\nmemory: 1000m\n" + more
	s, err := scenario.Parse(filepath.Join(t.TempDir(), "s.yaml"), []byte(text), settings.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s.Cases
}

func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
