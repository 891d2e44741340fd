package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"oomlab/harness/internal/evidence"
	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/report"
)

// scriptImage starts java as Kafka's script does: from a variable that has a default, after a helper with another heap.
func (u *user) scriptImage(steps string, instructions ...string) string {
	script := "java -Xmx20m -XX:+UseSerialGC -cp /app Subject say=helper; " +
		"exec java ${APP_HEAP:--Xmx300m} -XX:+UseSerialGC -cp /app Subject " + steps
	return u.image(append(instructions, fmt.Sprintf(`ENTRYPOINT ["sh", "-c", %q, "start"]`, "eval '"+script+"'"))...)
}

func TestAFlagGoesInTheVariableOfTheImagesOwnEnv(t *testing.T) {
	u := newUser(t, "docker")
	image := u.scriptImage("heap=60 sleep=300", `ENV APP_HEAP="-Xms128m -Xmx128m"`)
	u.write("s.yaml", fmt.Sprintf("version: 1\nworkload: {image: %q}\nmemory: 400m\ntrials: 1\n", image))
	u.write("old.options", "-Xmx120m\n")
	u.write("new.options", "-Xmx40m\n")
	u.oomlab(1, "gate", "s.yaml", "--baseline", "old.options", "--candidate", "new.options").
		says("The baseline passes").fails("completes", evidence.HeapOOM)
}

func TestARunSaysWhichSettingsItRanWithout(t *testing.T) {
	u := newUser(t, "process")
	u.write("app.env", "JAVA_OPTS=-Xmx48m\n")
	run := func(command string) []string {
		u.write("s.yaml", "version: 1\nworkload: {command: "+command+"}\nmemory: 400m\ntrials: 1\nsettings_files: [app.env]\n")
		return u.oomlab(0, "run", "s.yaml").run().Cases[0].Warnings
	}
	const ignored = "JAVA_OPTS at app.env:1 is ignored: java does not read it, and the command does not pass it on"
	warnings := run("java -cp classes Subject")
	if !slices.Contains(warnings, ignored) {
		t.Errorf("a bare java command has the warnings %q", warnings)
	}
	warnings = run(`[sh, -c, "java $JAVA_OPTS -cp classes Subject"]`)
	if slices.Contains(warnings, ignored) {
		t.Errorf("a command that passes the variable on has the warnings %q", warnings)
	}
}

func TestResolveAsksTheImage(t *testing.T) {
	t.Parallel()
	u := newUser(t, "docker")
	image := u.scriptImage("sleep=600000")
	const pod = "kind: Pod\nspec: {containers: [{name: app, env: [{name: %s, value: -Xmx100m}], resources: {limits: {memory: 256Mi}}}]}\n"
	for variable, want := range map[string]struct {
		heap     int64
		findings string
	}{
		"APP_HEAP":  {100 * jvm.MiB, "[]"},
		"JAVA_OPTS": {300 * jvm.MiB, "[ignored-options heap-exceeds-container]"},
	} {
		u.write("pod.yaml", fmt.Sprintf(pod, variable))
		s := u.oomlab(0, "resolve", "pod.yaml", "--image", image, "--format", "json")
		var resolved report.Resolved
		must(t, json.Unmarshal([]byte(s.stdout.String()), &resolved))
		var findings []string
		for _, f := range resolved.Findings {
			findings = append(findings, f.ID)
		}
		if resolved.MaxHeap == nil || *resolved.MaxHeap != want.heap || fmt.Sprint(findings) != want.findings {
			t.Errorf("%s", s)
		}
	}
	u.write("pod.yaml", "kind: Pod\nspec: {containers: [{name: app, command: [sh, -c, 'echo no licence; exit 4']}]}\n")
	u.oomlab(3, "resolve", "pod.yaml", "--image", image).says("exit code 4", "no licence")
}
