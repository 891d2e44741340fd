package pod

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// passInput waits for the role Feed, which may never come. The workload does not read the
// named pipe itself, because it would then hang if it opened /dev/stdin after the input's end.
func passInput(workload *os.File) {
	defer func() { _ = workload.Close() }()
	fed, err := os.Open(stdinPipe)
	if err == nil {
		_, _ = io.Copy(workload, fed) // it fails when the workload wants no more
		_ = fed.Close()
	}
}

// feed passes its standard input to the workload.
func feed() error {
	pipe, err := os.OpenFile(stdinPipe, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(pipe, os.Stdin)
	if errors.Is(err, syscall.EPIPE) { // the workload wants no more
		err = nil
	}
	// The pipe closes as this process ends, so the harness is told before the workload can finish.
	return acknowledge(err)
}

// follow reads how much output the harness has. It copies the rest until the trial has a result.
func follow() error {
	var offsets Offsets
	if err := json.NewDecoder(os.Stdin).Decode(&offsets); err != nil {
		return err
	}
	for {
		last := exists(ResultFile) || exists(endedFile)
		err := errors.Join(copyFrom(stdoutFile, &offsets[0], os.Stdout), copyFrom(stderrFile, &offsets[1], os.Stderr))
		if last || err != nil {
			return err
		}
		time.Sleep(pollInterval)
	}
}

func copyFrom(path string, offset *int64, w io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return nil // the workload has not started
	}
	defer func() { _ = file.Close() }()
	n, err := io.Copy(w, io.NewSectionReader(file, *offset, 1<<62))
	*offset += n
	return err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
