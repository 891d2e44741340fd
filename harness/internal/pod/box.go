package pod

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/sandbox/cgroup"
	"oomlab/harness/internal/sandbox/proctree"
)

var errAbandoned = errors.New("the harness has not asked for the result")

// waiting is the workload's container, before its command starts.
type waiting struct {
	greeting
	conn net.Conn
}

func acceptWorkload() (*waiting, error) {
	listener, err := listen(workloadSocket)
	if err != nil {
		return nil, err
	}
	// The harness sends a status only when the container has ended.
	go func() {
		for !exists(statusFile) {
			time.Sleep(time.Second)
		}
		_ = listener.Close()
	}()
	w := &waiting{}
	w.conn, err = listener.Accept()
	if err == nil {
		err = json.NewDecoder(w.conn).Decode(&w.greeting)
	}
	if err != nil {
		return nil, errors.New("the workload's container ended before its command could start")
	}
	return w, nil
}

func (w *waiting) openPipe(stream, flag int) (*os.File, error) {
	return os.OpenFile(fmt.Sprintf("/proc/%d/fd/%d", w.PID, w.Pipes[stream]), flag, 0)
}

// box is the workload's container, seen from the monitor's.
type box struct {
	facts   sandbox.Facts
	cgroup  *cgroup.Group
	copying sync.WaitGroup
	done    chan struct{}
	ended   time.Time
	killed  bool // by the monitor
}

func (w *waiting) start(spec sandbox.Spec, hasInput bool) (sandbox.Box, error) {
	group, err := cgroup.WatchNeighbor(w.PID)
	if err != nil {
		return nil, fmt.Errorf("the monitor cannot read the workload's cgroup, so the trial has no result: %w", err)
	}
	b := &box{cgroup: group, done: make(chan struct{}), facts: sandbox.Facts{RootPID: w.PID, MemoryCap: group.Limit()}}
	if err := b.launch(w, spec, hasInput); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	go func() {
		group.AwaitExit()
		b.ended = time.Now()
		close(b.done)
	}()
	return b, nil
}

func (b *box) launch(w *waiting, spec sandbox.Spec, hasInput bool) error {
	if !cgroup.SameCap(spec.MemoryCap, b.facts.MemoryCap) {
		return fmt.Errorf("the cluster was asked for a memory limit of %d bytes and set %d: see the namespace's LimitRange", spec.MemoryCap, b.facts.MemoryCap)
	}
	if spec.MemoryCap > 0 && b.cgroup.MaySwap() {
		return errors.New("the node lets the workload's container swap, so its memory cannot be measured: choose a node without swap")
	}
	if hasInput {
		pipe, err := w.openPipe(0, os.O_WRONLY)
		if err != nil {
			return err
		}
		go passInput(pipe)
	}
	for i, to := range []io.Writer{spec.Stdout, spec.Stderr} {
		pipe, err := w.openPipe(i+1, os.O_RDONLY)
		if err != nil {
			return err
		}
		b.copying.Go(func() {
			_, _ = io.Copy(to, pipe)
			_ = pipe.Close()
		})
	}
	for _, path := range spec.Paths {
		// An entrypoint may change its user, who must still reach the scratch folder.
		if strings.HasPrefix(path.Name, cacheDir) {
			_ = os.Chmod(filepath.Dir(path.Name), 0o755)
		}
	}
	if err := json.NewEncoder(w.conn).Encode(spec); err != nil {
		return err
	}
	refusal, err := io.ReadAll(w.conn)
	b.facts.Started = time.Now()
	if len(refusal) > 0 {
		return notStarted(string(refusal), spec.Image)
	}
	return err
}

func (b *box) Facts() sandbox.Facts               { return b.facts }
func (b *box) Sample() ([]sandbox.Process, error) { return b.cgroup.Sample(), nil }
func (b *box) Charged() sandbox.Charge            { return b.cgroup.Charged() }
func (b *box) Describe(tree []sandbox.Process)    { proctree.Describe(tree) }
func (b *box) Done() <-chan struct{}              { return b.done }

func (b *box) Signal(sig syscall.Signal) error {
	b.killed = b.killed || sig == syscall.SIGKILL
	if !b.cgroup.Signal(sig) {
		return errors.New("the monitor may not signal the workload: both must run as the same user")
	}
	return nil
}

// Exit waits for the harness, because only the kubelet knows the exit code.
func (b *box) Exit() (sandbox.Exit, error) {
	b.cgroup.Signal(syscall.SIGKILL)
	if !await(statusFile) {
		return sandbox.Exit{}, errAbandoned
	}
	b.copying.Wait()
	status, err := readJSON[Status](statusFile)
	if err != nil {
		return sandbox.Exit{}, err
	}
	exit := sandbox.Exit{Code: status.Code, At: b.ended}
	kills := b.cgroup.Kills()
	kills.AddTo(&exit)
	if status.OOMKilled {
		exit.OOMSources = append(exit.OOMSources, "kubelet's reason")
	}
	if !b.killed {
		err = kills.AddUnseen(&exit)
	}
	return exit, errors.Join(err, kills.Check(exit, b.facts.MemoryCap))
}

func (b *box) Close() error {
	b.cgroup.Signal(syscall.SIGKILL)
	b.cgroup.Close()
	return nil
}
