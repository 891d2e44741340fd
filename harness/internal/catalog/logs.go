package catalog

import "oomlab/harness/internal/evidence"

// Logs says which logs show a workload's kind of failure, and how to repeat it
// at the sizes of such a log. A log must meet every condition that is given.
type Logs struct {
	Outcomes  []evidence.Outcome // any one of them
	Signs     []string           // any one of these texts: in the error's trace, or for a kill anywhere
	Shuffle   bool               // the error arose in the shuffle
	Framework string

	Cause    evidence.Cause
	Why, Fix string // sentences for the advice, if the signs tell more than the outcome does

	Settings       []string // keys whose numbers are read from the log, for the formulas
	Failing, Fixed LogCase  // the fixed case takes the failing one's values first
}

// LogCase is a case of the workload's own scenario, and the values in it that follow the log.
type LogCase struct {
	Case string
	Set  []Formula
}

// Formula gives the value of a key, as for --set. docs/workloads.md lists the names that it can use.
type Formula struct {
	Key string
	Is  []string // the first whose names are all known counts
}
