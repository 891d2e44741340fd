package runner

import (
	"fmt"
	"time"

	"oomlab/harness/internal/catalog"
	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/judge"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/prepare"
	"oomlab/harness/internal/result"
	"oomlab/harness/internal/verdict"
)

// collect judges a trial, adds it to its case and stores both.
func (r *Runner) collect(s *slot, inspect Inspect) error {
	if s.err != nil {
		return s.err
	}
	if s.probeRefused() {
		return errInputRead
	}
	c, ev := s.c, s.recording.Evidence
	t := judge.Trial(ev)
	t.Node, t.SharedWith = s.recording.Node, s.beside
	if t.SharedWith > 0 && (t.Outcome == evidence.Timeout || t.Outcome == evidence.Stalled) {
		return fmt.Errorf("a trial of %s ended as %s while it shared this machine with others, which may be the cause: run again without --parallel", c.Name, t.Outcome)
	}
	if c.Plan.Builtin != "" && ev.ExitCode == catalog.ExitWrongJDK {
		return prepare.Untestable{Reason: c.Plan.Workload + " " + t.Evidence}
	}
	if t.Outcome != evidence.StartFailure && len(c.Job.Wanted) > 0 {
		t.Overrides = judge.Overridden(ev, c.Job.Wanted)
	}
	folder, err := r.Recorder.SaveTrial(c.Name, r.TrialsRun()+1, ev, s.recording.Log)
	if err != nil {
		return err
	}
	if inspect != nil {
		if err := inspect(c, &t, ev); err != nil {
			return err
		}
	}
	t.Number, t.Folder, t.Overridden = len(c.Trials)+1, folder, result.Sentences(t.Overrides)
	c.Trials = append(c.Trials, t)
	c.Summary = verdict.Summarize(c.Trials)
	c.Warn(judge.Warnings(ev, t)...)
	if t.SharedWith > 0 && t.Outcome == evidence.Crashed && c.Plan.Builtin == "" {
		c.Warn("a trial crashed while others ran beside it. They may have needed the same file or port: run again without --parallel to be sure")
	}
	if c.Job.Scripted && len(t.Overrides) > 0 && t.Overrides[0].Reason != result.NoJVM && !r.Preparer.Attached {
		c.Warn(scriptAdvice)
	}
	if r.Run.Gate == nil { // a gate has a check for them
		c.Warn(t.Overridden...)
		c.Warn(unread(c.Job, ev)...)
	}
	if err := OtherJDK(c, t); err != nil {
		c.Warn(err.Error())
	}
	if r.Run.Environment.Java == "" && t.JVM != nil {
		r.Run.Environment.Java = t.JVM.Version
	}
	r.unsaved = true
	if err := r.saveIfDue(); err != nil {
		return err
	}
	r.sayTrial(c, t)
	return nil
}

// unread names the settings without which a trial ran.
func unread(job prepare.Job, ev evidence.Trial) (warnings []string) {
	for _, finding := range job.Unread {
		arrived := len(finding.Unless) > 0 && len(judge.Overridden(ev, finding.Unless)) == 0
		if !arrived {
			warnings = append(warnings, finding.Message)
		}
	}
	return warnings
}

// saveIfDue writes the whole run. When trials finish faster than a large run
// can be written, it waits, so that saving takes a tenth of the time at most.
func (r *Runner) saveIfDue() error {
	start := time.Now()
	if !r.unsaved || r.width() > 1 && start.Before(r.saveDue) {
		return nil
	}
	if err := r.Recorder.Save(r.Result()); err != nil {
		return err
	}
	r.unsaved, r.saveDue = false, start.Add(10*time.Since(start))
	return nil
}

func (r *Runner) sayTrial(c *Case, t result.Trial) {
	if r.Preparer.Attached {
		return
	}
	count := fmt.Sprint(r.TrialsRun())
	if r.Planned > 0 {
		count = fmt.Sprintf("%*d/%d", len(fmt.Sprint(r.Planned)), r.TrialsRun(), r.Planned)
	}
	peak := ""
	if t.Peak() > 0 {
		peak = ", " + t.Measure.Label() + " " + jvm.Human(t.Peak())
	}
	node := ""
	if t.Node != nil {
		node = ", on " + t.Node.Name
	}
	r.Say("[%s] %s #%d: %s in %.1f s%s%s", count, c.Name, t.Number, t.Outcome, t.Seconds, peak, node)
}

// FlagAdvice ends a message about an option that did not take effect.
func (c *Case) FlagAdvice() string {
	if !c.Job.Scripted {
		return ""
	}
	return "; " + scriptAdvice
}

const scriptAdvice = "if the start script takes JVM options in a variable, name it with options_variable under the scenario's workload"
