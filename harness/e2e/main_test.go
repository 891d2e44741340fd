// Package e2e runs the built binary as a user would, on real JVMs and real containers.
//
// A test calls t.Parallel only if it holds on a busy machine. The others have the cores to themselves.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// built holds the binary and Subject's classes. Any user may read it.
var built string

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return
	}
	built = os.Getenv("OOMLAB_TEST_BUILT") // the guest of "make test-vm" gets these ready-made
	if built != "" {
		os.Exit(m.Run())
	}
	var err error
	if built, err = os.MkdirTemp("", "oomlab-e2e-"); err == nil {
		err = build()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Println(err)
	}
	_ = os.RemoveAll(built)
	os.Exit(code)
}

func build() error {
	for _, command := range [][]string{
		{"../../scripts/embed", built, runtime.GOARCH},
		{"env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-overlay", filepath.Join(built, "overlay.json"), "-o", binary(), "../cmd/oomlab"},
		{"javac", "--release", "17", "-d", classes(), "testdata/Subject.java", "testdata/Holder.java", "testdata/Orders.java"},
		{"javac", "--release", "8", "-Xlint:-options", "-d", classes(), "testdata/Hider.java", "testdata/Planter.java"},
		{"chmod", "-R", "a+rX", built},
	} {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", command, err, output)
		}
	}
	return nil
}

func binary() string  { return filepath.Join(built, "oomlab") }
func classes() string { return filepath.Join(built, "classes") }

// need skips a test that this machine cannot run, and fails it in CI.
func need(t testing.TB, have bool, what string) {
	t.Helper()
	if !have && os.Getenv("CI") != "" {
		t.Fatalf("CI must have %s", what)
	} else if !have {
		t.Skipf("needs %s", what)
	}
}

var engineAnswers = sync.OnceValue(func() bool { return exec.Command("docker", "info").Run() == nil })

func needDocker(t testing.TB) { t.Helper(); need(t, engineAnswers(), "a Docker engine") }

func needRoot(t testing.TB) {
	t.Helper()
	need(t, runtime.GOOS == "linux" && os.Getuid() == 0, "root on Linux")
}

var runtimes = []string{"process", "docker"}

func inEachRuntime(t *testing.T, test func(t *testing.T, u *user)) {
	for _, name := range runtimes {
		t.Run(name, func(t *testing.T) { test(t, newUser(t, name)) })
	}
}
