package trial

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/resident"
)

// These bound what is kept of a log, which the workload could write to as well.
const (
	mostMappings   = 1 << 18 // Linux allows a process 65,530 by default
	mostRanges     = 16
	mostHistograms = 16
	mostClasses    = 100
)

// memoryLog reads the probe's "mem" lines, which docs/probe.md describes.
type memoryLog struct {
	start     time.Time
	memory    evidence.JVMMemory
	seen      bool
	layout    resident.Layout
	mappings  []resident.Mapping // in order of address
	pending   *evidence.Snapshot // it stays open for the reading of malloc that may follow
	snapshots *evidence.Series[evidence.Snapshot]
	survivors *evidence.Series[evidence.Survivors]
	whole     int
}

func newMemoryLog(start time.Time) *memoryLog {
	return &memoryLog{
		start:     start,
		snapshots: evidence.NewSeries(func(s evidence.Snapshot) int64 { return s.Table.Sum() }),
		survivors: evidence.NewSeries(func(s evidence.Survivors) int64 { return -s.Bytes }),
	}
}

// experimenting is true once the probe has begun to change the JVM's memory.
func (l *memoryLog) experimenting() bool { return len(l.memory.Experiments) > 0 }

// add takes a line without its first word. It passes over one that it cannot read.
func (l *memoryLog) add(line string) {
	l.seen = true
	kind, rest, _ := strings.Cut(line, " ")
	f := &fields{rest: rest}
	switch kind {
	case "range":
		l.addRange(f)
	case "map":
		l.addMapping(f)
	case "unmap":
		l.removeMapping(f)
	case "snapshot":
		l.addSnapshot(f)
	case "malloc":
		l.addMalloc(f)
	case "survivors":
		l.addSurvivors(f)
	case "histogram":
		l.addHistogram(f)
	case "class":
		l.addClass(f)
	case "experiment":
		l.addExperiment(f)
	case "probe":
		l.memory.Probe = f.number()
	case "estimated":
		l.memory.Estimated = true
	case "exit":
		l.memory.Exited = true
	}
}

// finish returns nil if the probe took no snapshots, as where there is no /proc.
func (l *memoryLog) finish() *evidence.JVMMemory {
	if !l.seen {
		return nil
	}
	l.closeSnapshot()
	l.memory.Snapshots, l.memory.Survivors = l.snapshots.Points(), l.survivors.Points()
	return &l.memory
}

func (l *memoryLog) seconds(millis int64) float64 {
	return max(time.UnixMilli(millis).Sub(l.start).Seconds(), 0)
}

func (l *memoryLog) addRange(f *fields) {
	region := resident.Region(f.word())
	r := resident.Range{Start: f.number(), End: f.number()}
	switch {
	case f.bad || len(l.layout.Heap)+len(l.layout.GC) >= mostRanges:
	case region == resident.Heap:
		l.layout.Heap = append(l.layout.Heap, r)
	case region == resident.GC:
		l.layout.GC = append(l.layout.GC, r)
	}
}

func (l *memoryLog) find(start int64) (int, bool) {
	return slices.BinarySearchFunc(l.mappings, start, func(m resident.Mapping, start int64) int { return cmp.Compare(m.Start, start) })
}

func (l *memoryLog) addMapping(f *fields) {
	m := resident.Mapping{Range: resident.Range{Start: f.number(), End: f.number()}}
	m.RSS, m.NoReserve, m.Permissions = f.number(), f.number() == 1, f.word()
	m.Path = f.rest
	i, known := l.find(m.Start)
	switch {
	case f.bad || m.RSS > m.End-m.Start:
	case known:
		l.mappings[i] = m
	case len(l.mappings) < mostMappings:
		l.mappings = slices.Insert(l.mappings, i, m)
	}
}

func (l *memoryLog) removeMapping(f *fields) {
	i, known := l.find(f.number())
	if known && !f.bad {
		l.mappings = slices.Delete(l.mappings, i, i+1)
	}
}

func (l *memoryLog) addSnapshot(f *fields) {
	at, metaspace := l.seconds(f.number()), f.number()
	s := evidence.Snapshot{At: at, Direct: f.number(), Netty: f.optional()}
	table, hasHeap := resident.Divide(l.mappings, l.layout, metaspace)
	if f.bad || !hasHeap {
		return
	}
	s.Table = table
	if l.pending == nil {
		l.memory.Allocator, l.memory.Start = resident.AllocatorOf(l.mappings), &s
	} else {
		s.Malloc = l.pending.Malloc
	}
	l.closeSnapshot()
	l.pending = &s
}

func (l *memoryLog) closeSnapshot() {
	if l.pending != nil {
		l.snapshots.Add(*l.pending)
	}
}

func (l *memoryLog) addMalloc(f *fields) {
	m := evidence.Malloc{Live: f.optional(), Retained: f.optional(), Tracked: f.optional(), Buffers: f.number()}
	netty := f.optional()
	if f.bad || l.pending == nil {
		return
	}
	if netty != nil {
		m.Buffers += *netty
		l.pending.Netty = netty // the probe may have only now found Netty
	}
	if l.memory.Allocator != resident.Glibc {
		m.Live, m.Retained = nil, nil // they describe an allocator that is not in use
	}
	m.At = l.pending.At
	l.pending.Malloc = &m
}

func (l *memoryLog) addSurvivors(f *fields) {
	s := evidence.Survivors{At: l.seconds(f.number()), Bytes: f.number()}
	isWhole := f.number() == 1
	if f.bad {
		return
	}
	if isWhole {
		l.whole++
	}
	s.Whole = l.whole
	l.survivors.Add(s)
}

func (l *memoryLog) addHistogram(f *fields) {
	if len(l.memory.Histograms) == mostHistograms {
		l.memory.Histograms = l.memory.Histograms[:mostHistograms-1]
	}
	l.memory.Histograms = append(l.memory.Histograms, evidence.Histogram{At: l.seconds(f.number())})
}

func (l *memoryLog) addClass(f *fields) {
	class := evidence.Class{Objects: f.number(), Bytes: f.number(), Name: f.word()}
	if f.bad || len(l.memory.Histograms) == 0 {
		return
	}
	last := &l.memory.Histograms[len(l.memory.Histograms)-1]
	if len(last.Classes) < mostClasses {
		last.Classes = append(last.Classes, class)
	}
}

func (l *memoryLog) addExperiment(f *fields) {
	e := evidence.Experiment{Step: evidence.ExperimentStep(f.word()), RSS: f.number(), MallocLive: f.optional()}
	if l.memory.Allocator != resident.Glibc {
		e.MallocLive = nil
	}
	steps := []evidence.ExperimentStep{evidence.BeforeExperiments, evidence.AfterCollection, evidence.AfterTrim}
	if !f.bad && slices.Index(steps, e.Step) == len(l.memory.Experiments) {
		l.memory.Experiments = append(l.memory.Experiments, e)
	}
}

// fields hands out a line's words from left to right, and remembers if one was not what was asked for.
type fields struct {
	rest string
	bad  bool
}

func (f *fields) word() string {
	word, rest, _ := strings.Cut(f.rest, " ")
	f.rest, f.bad = rest, f.bad || word == ""
	return word
}

func (f *fields) number() int64 {
	n := f.optional()
	if n == nil {
		f.bad = true
		return 0
	}
	return *n
}

// optional reads a hexadecimal number, or the dash that stands for none.
func (f *fields) optional() *int64 {
	word := f.word()
	if word == "-" {
		return nil
	}
	const addressBits = 57
	n, err := strconv.ParseUint(word, 16, addressBits)
	if err != nil {
		f.bad = true
		return nil
	}
	return new(int64(n))
}
