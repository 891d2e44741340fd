package kube

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/tools/remotecommand"

	"oomlab/harness/internal/pod"
)

var errInputLost = errors.New("the connection was lost while standard input was sent, so the workload may have read only a part of it")

// input is the user's standard input, which can be read only once. No pod is
// offered it before it has begun, so a pod or a connection that is lost until then takes none of it.
type input struct {
	rest     io.Reader     // nil if the input is empty
	begun    chan struct{} // closed at its first byte or its end, after which rest may be used
	consumed atomic.Bool
}

func newInput(from io.Reader) *input {
	i := &input{begun: make(chan struct{})}
	go func() {
		defer close(i.begun)
		buffered := bufio.NewReader(from)
		_, err := buffered.Peek(1)
		if err == nil {
			i.rest = buffered
		}
	}()
	return i
}

func (i *input) Read(p []byte) (int, error) {
	if i.rest == nil {
		return 0, io.EOF
	}
	i.consumed.Store(true)
	return i.rest.Read(p)
}

// output is the workload's two streams. The pod keeps them, so a new connection goes on where the last one ended.
type output [2]lines

// lines passes on whole lines, because a secret that is cut in two could not be masked.
type lines struct {
	mu       sync.Mutex
	to       io.Writer
	received int64
	partial  []byte
}

func (l *lines) Write(p []byte) (int, error) {
	const longest = 1 << 20
	l.mu.Lock()
	defer l.mu.Unlock()
	l.received += int64(len(p))
	l.partial = append(l.partial, p...)
	whole := bytes.LastIndexByte(l.partial, '\n') + 1
	if len(l.partial)-whole > longest {
		whole = len(l.partial)
	}
	l.pass(whole)
	return len(p), nil
}

// pass drops its error: a closed stream must not fail a trial.
func (l *lines) pass(n int) {
	if n > 0 {
		_, _ = l.to.Write(l.partial[:n])
		l.partial = append(l.partial[:0], l.partial[n:]...)
	}
}

func (o *output) offsets() (offsets pod.Offsets) {
	for i := range o {
		o[i].mu.Lock()
		offsets[i] = o[i].received
		o[i].mu.Unlock()
	}
	return offsets
}

func (o *output) flush() {
	for i := range o {
		o[i].mu.Lock()
		o[i].pass(len(o[i].partial))
		o[i].mu.Unlock()
	}
}

// connectStreams serves an attached command. finish waits for the last output, unless there is an error already.
func (a *attempt) connectStreams(ctx context.Context) (finish func(pod.Result, error) error) {
	if !a.task.Attached {
		return func(_ pod.Result, err error) error { return err }
	}
	a.output[0].to, a.output[1].to = a.Streams.Out, a.Streams.Err
	live, stop := context.WithCancel(ctx)
	if a.task.HasInput {
		go func() {
			if a.feed(live) {
				a.fail(errInputLost) // the workload may be waiting for the rest
			}
		}()
	}
	var following sync.WaitGroup
	reconnecting, stopReconnecting := context.WithCancel(live)
	following.Go(func() {
		for reconnecting.Err() == nil {
			_ = a.follow(live) // it ends with the trial, or with its connection
			pause(reconnecting, retryInterval)
		}
	})
	return func(result pod.Result, err error) error {
		defer stop()
		stopReconnecting()
		if err != nil {
			return err
		}
		if errors.Is(context.Cause(ctx), errInputLost) {
			return errInputLost
		}
		following.Wait()
		defer a.output.flush()
		return a.persist(ctx, "fetch the output from", func() error {
			var err error
			if a.output.offsets() != result.Output {
				err = a.follow(ctx)
			}
			if a.output.offsets() == result.Output {
				return nil
			}
			return cmp.Or(err, errCutShort)
		})
	}
}

// feed reports whether input was lost. It can try again only until some has been read.
func (a *attempt) feed(ctx context.Context) (lost bool) {
	in := a.input()
	select {
	case <-in.begun:
	case <-ctx.Done():
	}
	for ctx.Err() == nil && !in.consumed.Load() {
		if a.confirmed(ctx, pod.Monitor, role(pod.Feed), in) == nil {
			return false
		}
		if !in.consumed.Load() {
			pause(ctx, retryInterval)
		}
	}
	return ctx.Err() == nil
}

func (a *attempt) follow(ctx context.Context) error {
	offsets, err := json.Marshal(a.output.offsets())
	if err != nil {
		return err
	}
	streams := remotecommand.StreamOptions{Stdin: bytes.NewReader(offsets), Stdout: &a.output[0], Stderr: &a.output[1]}
	return a.stream(ctx, pod.Monitor, role(pod.Follow), streams)
}
