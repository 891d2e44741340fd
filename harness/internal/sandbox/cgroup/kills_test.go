package cgroup

import (
	"errors"
	"slices"
	"testing"
	"time"

	"oomlab/harness/internal/sandbox"
)

func TestAKillWhoseCounterWentUnread(t *testing.T) {
	for _, c := range []struct {
		kills        Kills
		code         int
		before, want []string
		err          error
	}{
		{kills: Kills{}, code: 137},
		{kills: Kills{MetLimitUnseen: true}, code: 137, want: []string{"memory.events notice"}},
		{kills: Kills{MetLimitUnseen: true, First: time.Now()}, code: 137},
		{kills: Kills{MetLimitUnseen: true, HadCache: true}, code: 137, err: errUnseenKill},
		{kills: Kills{MetLimitUnseen: true, HadCache: true}, code: 137, before: []string{"kubelet"}, want: []string{"kubelet"}},
		// A script can outlive its killed child, and exit with 0.
		{kills: Kills{MetLimitUnseen: true}, err: errUnseenKill},
		{kills: Kills{MetLimitUnseen: true}, before: []string{"kubelet"}, want: []string{"kubelet"}},
		{kills: Kills{MetLimitUnseen: true, HadCache: true}},
	} {
		exit := sandbox.Exit{Code: c.code, OOMSources: c.before}
		err := c.kills.AddUnseen(&exit)
		if !errors.Is(err, c.err) || !slices.Equal(exit.OOMSources, c.want) {
			t.Errorf("%+v with code %d gives %v and %v", c.kills, c.code, exit.OOMSources, err)
		}
	}
}
