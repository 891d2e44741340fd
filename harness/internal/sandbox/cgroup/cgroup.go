// Package cgroup measures a container through its memory cgroup on this
// kernel, of version 1 or 2. It writes nothing there.
package cgroup

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/sandbox/proctree"
)

// longestGap is the longest time between two readings, whatever the monitor's interval.
const longestGap = 40 * time.Millisecond

// Group follows one container's cgroup.
type Group struct {
	mu      sync.Mutex
	files   *files
	overdue *time.Timer
	closed  bool
	exited  chan struct{} // of the container's first process
	mount   *os.File      // holds a neighbor's cgroup within reach; nil for any other
	events  *changes      // of memory.events; nil on version 1

	births proctree.Births
	pids   []int
	reader proctree.Reader
	meter  meter
	kills  Kills
}

// Watch follows the cgroup of a container until Close. It returns nil unless
// pid is a process of that container on this kernel.
func Watch(pid int, containerID string) *Group {
	membership, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	if err != nil {
		return nil
	}
	where, found := locate(string(membership), containerID)
	if !found {
		return nil
	}
	g := open(where)
	if g != nil {
		go g.readAtExit(pid)
	}
	return g
}

func open(where location) *Group {
	f := openFiles(where)
	if f == nil {
		return nil
	}
	g := &Group{files: f, exited: make(chan struct{})}
	if !where.version1 {
		g.events = watchChanges(where.container + "/memory.events")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	// Frequent samples keep putting this timer off, which saves a wake-up that costs more than the reading.
	g.overdue = time.AfterFunc(longestGap, func() { g.Sample() })
	return g
}

// readAtExit takes a last reading. The cgroup is removed some milliseconds
// after its processes end, and a job often peaks or is killed just before that.
func (g *Group) readAtExit(pid int) {
	defer close(g.exited)
	for !awaitExit(pid) && g.isOpen() && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		time.Sleep(longestGap)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.kills.Final = g.measure(nil)
	}
}

func (g *Group) isOpen() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.closed
}

// AwaitExit returns when the container's first process has ended, and the last reading is taken.
func (g *Group) AwaitExit() { <-g.exited }

// Sample takes a reading of the cgroup, and returns its live processes.
func (g *Group) Sample() []sandbox.Process {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	if g.births.Since() || len(g.pids) == 0 {
		g.pids = g.files.pids()
	}
	tree := g.reader.Read(g.pids)
	g.measure(tree)
	g.overdue.Reset(longestGap)
	return slices.Clone(tree)
}

// measure reports whether the cgroup could still be read.
func (g *Group) measure(tree []sandbox.Process) bool {
	changed := g.events.take()
	now, ok := g.files.read(tree)
	g.kills.MetLimitUnseen = !ok && (changed || g.kills.MetLimitUnseen)
	if !ok {
		return false
	}
	g.meter.add(now, tree)
	g.kills.HadCache = now.cache > now.limit/10
	if now.killed && g.kills.First.IsZero() {
		g.kills.First, g.kills.AtLimit = time.Now(), now.reachedLimit
	}
	return true
}

// Charged is what the cgroup holds and cannot give back.
func (g *Group) Charged() sandbox.Charge {
	g.mu.Lock()
	defer g.mu.Unlock()
	return sandbox.Charge{Now: g.meter.last.held, Peak: g.meter.peak}
}

// Kills is what has been seen so far.
func (g *Group) Kills() Kills {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed && !g.kills.Final && g.events.take() { // a notice can come late
		g.kills.MetLimitUnseen = true
	}
	return g.kills
}

// Limit is the kernel's cap in bytes, or 0 for none.
func (g *Group) Limit() int64 { return g.files.limit }

// Signal reports whether it was allowed to reach every process.
func (g *Group) Signal(sig syscall.Signal) bool {
	allowed := true
	for _, pid := range g.files.pids() {
		err := syscall.Kill(pid, sig)
		if errors.Is(err, syscall.EPERM) {
			allowed = false
		}
	}
	return allowed
}

// Close stops the readings.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.closed = true
		g.overdue.Stop()
		g.files.close()
		g.events.close()
		_ = g.mount.Close()
	}
}
