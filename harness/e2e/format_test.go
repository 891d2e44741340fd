package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/result"
)

// testdata/format1 was written by the first release. Never regenerate it: a new format gets a new folder.
func userOfFormat1(t *testing.T, runtime string) *user {
	u := newUser(t, runtime)
	must(t, os.CopyFS(u.dir, os.DirFS("testdata/format1")))
	return u
}

func TestAScenarioOfFormat1Runs(t *testing.T) {
	t.Parallel()
	u := userOfFormat1(t, "docker")
	cases := u.oomlab(0, "run", "scenario.yaml").run().Cases
	var stored result.Run
	must(t, json.Unmarshal([]byte(u.read("stored/run/run.json")), &stored))
	if len(cases) != len(stored.Cases) {
		t.Fatalf("%d cases, want %d", len(cases), len(stored.Cases))
	}
	for i, c := range cases {
		was := stored.Cases[i]
		if c.Met == nil || c.Expected != was.Expected || c.Plan.Container != was.Plan.Container ||
			c.Plan.Enforce != was.Plan.Enforce || !slices.Equal(c.Plan.Options, was.Plan.Options) {
			t.Errorf("%s: skipped %q, expected %q of %+v", c.Name, c.Skipped, c.Expected, c.Plan)
		}
	}
}

func TestRunsOfFormat1OpenWhole(t *testing.T) {
	for _, command := range []string{"run", "gate", "sweep"} {
		t.Run(command, func(t *testing.T) {
			u, folder := userOfFormat1(t, "process"), filepath.Join("stored", command)
			s := u.oomlab(0, "report", folder, "--format", "json")
			keeps(t, "run.json", []byte(u.read(folder, "run.json")), []byte(s.stdout.String()))
			run := s.run()
			for _, format := range []string{"text", "markdown", "junit", "csv", "html"} {
				u.oomlab(0, "report", folder, "--format", format).says(string(run.Cases[0].Trials[0].Outcome))
			}
			u.oomlab(0, "report", folder, "--format", "html").says("<svg")
			for _, c := range run.Cases {
				for _, trial := range c.Trials {
					stored := []byte(u.read(folder, trial.Folder, "evidence.json"))
					var read evidence.Trial
					must(t, json.Unmarshal(stored, &read))
					again, err := json.Marshal(read)
					must(t, err)
					keeps(t, trial.Folder, stored, again)
				}
			}
		})
	}
}

// keeps checks that every value of an old document is in the new one, which may have more.
func keeps(t *testing.T, path string, old, now json.RawMessage) {
	t.Helper()
	var oldFields, fields map[string]json.RawMessage
	var oldItems, items []json.RawMessage
	var oldText, text string
	switch {
	case json.Unmarshal(old, &oldFields) == nil && json.Unmarshal(now, &fields) == nil:
		for name, value := range oldFields {
			keeps(t, path+"."+name, value, fields[name])
		}
	case json.Unmarshal(old, &oldItems) == nil && json.Unmarshal(now, &items) == nil && len(items) == len(oldItems):
		for i := range oldItems {
			keeps(t, path+"[]", oldItems[i], items[i])
		}
	case json.Unmarshal(old, &oldText) == nil && json.Unmarshal(now, &text) == nil && text == oldText: // escapes may differ
	case !bytes.Equal(old, now):
		t.Errorf("%s was %.80s, and is now %.80s", path, old, now)
	}
}
