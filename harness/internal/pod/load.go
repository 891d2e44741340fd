package pod

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/sandbox/process"
	"oomlab/harness/internal/sandbox/proctree"
)

const loadSocket = Home + "/load.sock"

// message is one from the load's container. The first has only Refusal, which is empty if the command started.
type message struct {
	Refusal string
	Output  []byte
	Stderr  bool
	Exit    *sandbox.Exit
}

// serveLoad runs one command for each connection, until the monitor exits.
func serveLoad() error {
	listener, err := listen(loadSocket)
	if err != nil {
		return err
	}
	for !exists(endedFile) {
		_ = listener.SetDeadline(time.Now().Add(time.Second))
		conn, err := listener.Accept()
		if err != nil {
			continue
		}
		if err := errors.Join(runLoad(conn), conn.Close()); err != nil {
			return err
		}
	}
	return nil
}

func runLoad(conn net.Conn) error {
	var spec sandbox.Spec
	if err := json.NewDecoder(conn).Decode(&spec); err != nil {
		return err
	}
	out := &sender{encoder: json.NewEncoder(conn)}
	spec.Stdout, spec.Stderr, spec.Unset = stream{out, false}, stream{out, true}, nil
	out.mu.Lock() // no output before the first message
	load, err := process.Runtime{}.Start(context.Background(), spec)
	if err != nil {
		return out.encoder.Encode(message{Refusal: err.Error()})
	}
	_ = out.encoder.Encode(message{})
	out.mu.Unlock()

	hungUp := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		close(hungUp)
	}()
	for ended := false; !ended; {
		select {
		case <-hungUp:
			return load.Close()
		case <-load.Done():
			ended = true
		case <-time.After(pollInterval):
		}
		if hadKill() {
			return errors.New("the kernel's OOM killer ended a process of the load")
		}
	}
	exit, err := load.Exit()
	if err == nil {
		out.send(message{Exit: &exit})
	}
	return err
}

// hadKill reads this container's own cgroup. Some nodes kill one process and not
// the whole container, and the load's failure would then be taken for the service's.
func hadKill() bool {
	for _, name := range []string{"memory.events", "memory/memory.oom_control"} {
		text, _ := os.ReadFile("/sys/fs/cgroup/" + name)
		kills, _ := proctree.Field(text, "oom_kill ")
		if kills > 0 {
			return true
		}
	}
	return false
}

type sender struct {
	mu      sync.Mutex
	encoder *json.Encoder
}

// send drops its error: the monitor hangs up when it wants no more.
func (s *sender) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.encoder.Encode(m)
}

type stream struct {
	*sender
	stderr bool
}

func (s stream) Write(p []byte) (int, error) {
	s.send(message{Output: p, Stderr: s.stderr})
	return len(p), nil
}

// loadBox is a command in the load's container.
type loadBox struct {
	sandbox.Box // nil: a load is never measured
	conn        net.Conn
	done        chan struct{}
	exit        sandbox.Exit
	err         error
}

func startLoad(spec sandbox.Spec) (sandbox.Box, error) {
	conn, err := net.Dial("unix", loadSocket)
	if err != nil {
		return nil, err
	}
	messages := json.NewDecoder(conn)
	var first message
	err = errors.Join(json.NewEncoder(conn).Encode(spec), messages.Decode(&first))
	if first.Refusal != "" {
		err = notStarted(first.Refusal, spec.Image)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	b := &loadBox{conn: conn, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		b.exit, b.err = relay(messages, spec)
	}()
	return b, nil
}

func relay(messages *json.Decoder, spec sandbox.Spec) (sandbox.Exit, error) {
	for {
		var m message
		err := messages.Decode(&m)
		switch {
		case err != nil:
			return sandbox.Exit{}, fmt.Errorf("the load's container ended, as it does when it runs out of memory (%w): give the container load a larger limit in a --pod-template", err)
		case m.Exit != nil:
			return *m.Exit, nil
		case m.Stderr:
			_, _ = spec.Stderr.Write(m.Output)
		default:
			_, _ = spec.Stdout.Write(m.Output)
		}
	}
}

func (b *loadBox) Done() <-chan struct{}       { return b.done }
func (b *loadBox) Exit() (sandbox.Exit, error) { return b.exit, b.err }
func (b *loadBox) Close() error                { return b.conn.Close() }
