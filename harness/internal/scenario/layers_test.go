package scenario

import (
	"path/filepath"
	"slices"
	"testing"

	"oomlab/harness/internal/launch"
	"oomlab/harness/internal/settings"
)

func TestACasesVariableBeatsItsScenariosManifest(t *testing.T) {
	const manifest = "kind: Pod\nspec: {containers: [{name: a, env: [{name: JAVA_OPTS, value: -Xmx1g}]}]}"
	const text = `version: 1
workload: {image: app}
settings_files: [pod.yaml]
cases:
  - {name: inherits}
  - {name: own, env: {JAVA_OPTS: -Xmx2g}}
`
	read := func(string) ([]byte, error) { return []byte(manifest), nil }
	s, err := Parse(filepath.Join(t.TempDir(), "s.yaml"), []byte(text), settings.Options{ReadFile: read})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"-Xmx1g", "-Xmx2g"} {
		c := s.Cases[i]
		plan, err := launch.Resolve(slices.Concat([]settings.Layer{c.Env}, c.Layers), c.Launch)
		if err != nil || plan.Env["JAVA_OPTS"] != want {
			t.Errorf("%s: %v, %v", c.Name, plan.Env, err)
		}
	}
}

func TestANameMayStartWithTodo(t *testing.T) {
	s, err := Parse("s.yaml", []byte("version: 1\nworkload: snappy\ncases: [{name: 'TODO: tune'}]"), settings.Options{})
	if err != nil || s.Cases[0].Name != "TODO: tune" {
		t.Errorf("got %v, %v", s.Cases, err)
	}
}
