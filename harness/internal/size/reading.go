package size

import "oomlab/harness/internal/evidence"

// Point is a container and the two caps in it, in bytes. A Direct of 0 is no cap.
type Point struct{ Container, Heap, Direct int64 }

// Reading is all that the search knows of one trial.
type Reading struct {
	Point
	Order    int // its place among all trials, or 0 if that is not known
	Outcome  evidence.Outcome
	CutShort bool // the service's load did not finish
	Thrashes bool
	Leak     evidence.Cause // "" unless memory was still growing at the end
	TooShort bool           // to tell whether it was

	Peak         int64 // the figure that headroom follows
	HeapResident int64
	Rest         int64 // as in the gate's budget
	PeakDirect   int64
	LiveHeap     int64 // 0 if the whole heap was never collected
	HeapCopies   int64 // how many more times Peak counts each page of the heap
	Generations  Generations

	Seconds     float64 // of the load, or else of the run
	GCFraction  float64
	SharedCores bool // with other trials, so its Seconds say nothing
}

func (r Reading) completed() bool { return r.Outcome == evidence.Completed }

// counted is what a full heap would add to the peak.
func (r Reading) counted(heap int64) int64 { return heap * (1 + r.HeapCopies) }
