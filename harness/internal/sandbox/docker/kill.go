package docker

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"

	"oomlab/harness/internal/sandbox"
	"oomlab/harness/internal/sandbox/cgroup"
)

// How long the engine's report of an OOM kill is awaited after its report of the exit.
const (
	afterSIGKILL   = 500 * time.Millisecond // when nothing else explains that signal
	afterOtherExit = 50 * time.Millisecond
	// replayLimit bounds the wait for the report of the exit itself, which a busy engine may have dropped.
	replayLimit = 2 * time.Second
)

// addKill names each witness of an OOM kill. Each of them misses some kills.
func (b *box) addKill(exit *sandbox.Exit, kills cgroup.Kills, flagged bool) error {
	kills.AddTo(exit)
	if flagged {
		exit.OOMSources = append(exit.OOMSources, "OOMKilled flag")
	}
	// A counter that was read after the exit has missed nothing. Podman has no such event.
	if len(exit.OOMSources) == 0 && !kills.Final && !b.info.podman && b.hasOOMEvent(exit.Code) {
		exit.OOMSources = append(exit.OOMSources, "engine event")
	}
	var doubt error
	if !b.killed {
		doubt = kills.AddUnseen(exit)
	}
	return errors.Join(doubt, kills.Check(*exit, b.spec.MemoryCap))
}

// hasOOMEvent replays the container's events. The engine's flag stays unset
// when it hears of the exit first, whatever the exit code.
func (b *box) hasOOMEvent(exitCode int) bool {
	late := afterOtherExit
	if exitCode == 128+int(syscall.SIGKILL) && !b.killed {
		late = afterSIGKILL
	}
	ctx, cancel := context.WithCancel(b.watch)
	defer cancel()
	giveUp := time.AfterFunc(replayLimit, cancel)
	defer giveUp.Stop()
	found, ended := b.engine.client.Events(ctx, events.ListOptions{
		Since: "1",
		Filters: filters.NewArgs(filters.Arg("container", b.id),
			filters.Arg("event", string(events.ActionOOM)), filters.Arg("event", string(events.ActionDie))),
	})
	for {
		select {
		case event := <-found:
			if event.Action == events.ActionOOM {
				return true
			}
			giveUp.Reset(late)
		case <-ended:
			return false
		}
	}
}
