package pod

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"oomlab/harness/internal/sandbox"
)

const workloadSocket = Home + "/workload.sock"

// greeting is what the workload's container tells the monitor before its command starts.
type greeting struct {
	PID   int
	Pipes [3]int // the descriptors of the far ends of its standard input, output and error
	Env   map[string]string
}

// becomeWorkload waits for the monitor's word, and then replaces itself with the command.
// So the monitor sees all of the workload's life, and nothing of oomlab stays inside its limit.
func becomeWorkload() error {
	if !await(workloadSocket) {
		return errors.New("the monitor has not started")
	}
	conn, err := net.Dial("unix", workloadSocket)
	if err != nil {
		return err
	}
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	errRead, errWrite, errErr := os.Pipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return err
	}
	defer func() { _, _, _ = inWrite.Close(), outRead.Close(), errRead.Close() }()
	hello := greeting{PID: os.Getpid(), Pipes: [3]int{int(inWrite.Fd()), int(outRead.Fd()), int(errRead.Fd())}, Env: environment()}
	if err := json.NewEncoder(conn).Encode(hello); err != nil {
		return err
	}
	var command sandbox.Spec
	if err := json.NewDecoder(conn).Decode(&command); err != nil {
		return fmt.Errorf("the monitor gave no command: %w", err)
	}
	// A command that starts closes the connection without a word.
	err = execute(command, inRead, outWrite, errWrite)
	_, _ = fmt.Fprint(conn, err)
	return err
}

func execute(spec sandbox.Spec, streams ...*os.File) error {
	var err error
	for name, value := range spec.Env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if spec.Dir != "" {
		err = errors.Join(err, os.Chdir(spec.Dir))
	}
	for i, pipe := range streams {
		// The mode lets a script that changes its user still open /dev/stdout.
		err = errors.Join(err, pipe.Chmod(0o666), unix.Dup2(int(pipe.Fd()), i))
	}
	if err != nil {
		return err
	}
	program, err := exec.LookPath(spec.Command[0])
	if err != nil {
		return err
	}
	err = syscall.Exec(program, spec.Command, os.Environ())
	return fmt.Errorf("exec: %q: %w", program, err)
}

// listen makes the socket appear only when it is ready, and open to the other containers' users.
func listen(path string) (*net.UnixListener, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path + ".new"})
	if err != nil {
		return nil, err
	}
	return listener, errors.Join(os.Chmod(path+".new", 0o777), os.Rename(path+".new", path))
}
