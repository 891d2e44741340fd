package cgroup

import (
	"errors"
	"syscall"
	"time"

	"oomlab/harness/internal/sandbox"
)

// Kills is what the cgroup showed of the kernel's OOM killer.
type Kills struct {
	First   time.Time // zero if none was seen
	AtLimit bool      // the container's own limit was the cause, and not a lack of memory outside it
	Final   bool      // the counter was read after the container's first process had ended

	MetLimitUnseen bool // the cgroup reached its limit after the last reading, and was then removed
	HadCache       bool // at the last reading, so that it could reach its limit without any harm
}

// ErrKilledFromOutside is a kill that says nothing about the workload.
var ErrKilledFromOutside = errors.New("the kernel's OOM killer ended a process because the machine ran out of memory, " +
	"or a cgroup above the container did. The container had not reached a cap of its own, so the trial has no result. " +
	"Free some memory, or use a larger machine")

// AddTo names the counter as a witness, if it saw a kill.
func (k Kills) AddTo(exit *sandbox.Exit) {
	exit.OOMAt = exit.At
	if !k.First.IsZero() {
		exit.OOMSources, exit.OOMAt = append(exit.OOMSources, "oom_kill counter"), k.First
	}
}

var errUnseenKill = errors.New("the container reached its limit just before the workload ended, and the kernel's count of OOM kills " +
	"was gone before it could be read. It is not known whether the kernel killed a process, so the trial has no result")

// AddUnseen is for a workload that the monitor did not kill. On a busy machine the cgroup can be
// removed before its counter is read, and then only its last notice is left. That proves a kill if
// there was no cache to give back and SIGKILL came. With only one of the two, it leaves a doubt.
func (k Kills) AddUnseen(exit *sandbox.Exit) error {
	bySIGKILL := exit.Code == 128+int(syscall.SIGKILL)
	switch {
	case !k.MetLimitUnseen || !k.First.IsZero():
	case bySIGKILL && !k.HadCache:
		exit.OOMSources = append(exit.OOMSources, "memory.events notice")
	case len(exit.OOMSources) == 0 && (bySIGKILL || !k.HadCache):
		return errUnseenKill
	}
	return nil
}

// Check refuses a kill, by any witness, that the container's own cap did not cause.
func (k Kills) Check(exit sandbox.Exit, memoryCap int64) error {
	if !k.First.IsZero() && !k.AtLimit || len(exit.OOMSources) > 0 && memoryCap == 0 {
		return ErrKilledFromOutside
	}
	return nil
}

// SameCap allows for the kernel, which rounds a cap down to a page. 0 stands for none.
func SameCap(asked, set int64) bool {
	const largestPage = 64 << 10
	return set <= asked && set > asked-largestPage
}
