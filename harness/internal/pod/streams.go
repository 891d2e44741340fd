package pod

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// holdInput keeps the workload's standard input open until the role Feed comes, which may be never.
func holdInput() {
	pipe, err := os.OpenFile(stdinPipe, os.O_WRONLY, 0)
	for err == nil && !exists(fedFile) {
		time.Sleep(pollInterval)
	}
	_ = pipe.Close()
}

// feed passes its standard input to the workload.
func feed() error {
	pipe, err := os.OpenFile(stdinPipe, os.O_WRONLY, 0)
	if err == nil {
		err = os.WriteFile(fedFile, nil, 0o644)
	}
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
