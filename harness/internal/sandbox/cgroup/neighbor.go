package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v3/mem"
)

// WatchNeighbor follows another container of the same pod, by the cgroup that is mounted inside it.
// pid must be its first and only process, and have this process's user.
func WatchNeighbor(pid int) (*Group, error) {
	var where location
	path := fmt.Sprintf("/proc/%d/root/sys/fs/cgroup", pid)
	_, err := os.Stat(path + "/memory/memory.stat")
	if err == nil {
		path, where.version1 = path+"/memory", true
	}
	// The path through the process is lost as soon as that ends or changes its user. An open folder is not.
	mount, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	where.container = fmt.Sprintf("/proc/self/fd/%d", mount.Fd())
	where.processes = where.container
	g := open(where)
	if g == nil {
		return nil, errors.Join(errors.New("it has no memory controller"), mount.Close())
	}
	g.mu.Lock()
	g.mount = mount
	g.mu.Unlock()
	pids := g.files.pids()
	if !slices.Contains(pids, pid) || slices.Contains(pids, os.Getpid()) {
		g.Close()
		return nil, errors.New("the container sees another cgroup than its own, as a privileged one does")
	}
	go g.readAtExit(pid)
	return g, nil
}

// MaySwap reports whether the machine has swap, and the cgroup is not kept out of it.
func (g *Group) MaySwap() bool {
	swap, err := mem.SwapMemory()
	if err == nil && swap.Total == 0 {
		return false
	}
	name, none := "memory.swap.max", int64(0)
	if g.files.version1 {
		name, none = "memory.memsw.limit_in_bytes", g.files.limit
	}
	text, _ := os.ReadFile(filepath.Join(g.files.container, name))
	return string(text) != fmt.Sprintln(none)
}
