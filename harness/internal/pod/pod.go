// Package pod is the part of oomlab that runs inside a pod, as "oomlab pod ROLE". It never talks to the API server.
//
// The pod's containers share their process ids and the folder Home. The monitor runs trial.Run there.
// The harness reaches it by short commands, which can be repeated after a lost connection.
package pod

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/google/renameio/v2"
)

// Command is the first argument that makes oomlab act as a part of a pod.
const Command = "pod"

// The roles that are containers, and have these names.
const (
	Files    = "files" // runs first, and receives the binary and the user's files
	Monitor  = "monitor"
	Load     = "load"
	Workload = "workload"
)

// The roles that the harness runs inside a container.
const (
	Feed    = "feed"
	Follow  = "follow"
	Collect = "collect"
)

// Done is what the roles Files and Feed print last. A command whose connection is lost can look as if it had succeeded.
const Done = "done"

// The places in a pod.
const (
	Home       = "/.oomlab"
	Binary     = Home + "/oomlab"
	Ready      = Home + "/ready" // all files have arrived
	Gate       = Home + "/gate"  // a named pipe, at which an image's entrypoint is held
	CopyDir    = "copy"          // within Home, the root of the user's files
	TaskDir    = "/.oomlab-task"
	TaskFile   = "task.json"
	ResultFile = Home + "/result.json"

	cacheDir   = Home + "/cache"
	statusFile = Home + "/status.json"
	endedFile  = Home + "/ended" // the monitor has exited
	stdinPipe  = Home + "/stdin"
	stdoutFile = Home + "/stdout"
	stderrFile = Home + "/stderr"
)

// Keep is how long a pod waits for a harness that it has not heard from.
const Keep = 10 * time.Minute

// pollInterval is how often one role looks for a file or a socket of another.
const pollInterval = 100 * time.Millisecond

// Main takes Command and a role. It plays that, and returns the exit code.
func Main(args []string) int {
	err := play(args)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func play(args []string) error {
	roles := map[string]func() error{
		Files: receiveFiles, Monitor: monitor, Load: serveLoad, Workload: becomeWorkload,
		Feed: feed, Follow: follow, Collect: collect,
	}
	if len(args) != 2 || args[0] != Command || roles[args[1]] == nil || !exists(Home) {
		return errors.New("this command runs only in the pods of --runtime kubernetes")
	}
	return roles[args[1]]()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// await is false if the monitor exits, or Keep passes, before the file is there.
func await(path string) bool {
	deadline := time.Now().Add(Keep)
	for !exists(path) && !exists(endedFile) && time.Now().Before(deadline) {
		time.Sleep(pollInterval)
	}
	return exists(path)
}

func readJSON[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(text, &value)
	return value, err
}

// writeJSON lets no reader see half a file.
func writeJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o644, renameio.WithTempDir(Home))
}
