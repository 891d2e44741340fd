package pod

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// copyLimit bounds what is sent to each pod.
const copyLimit = 2 << 30

// lastEntry ends an archive, which tells a whole one from one that was cut short.
const lastEntry = "."

// Bundle is the files and folders that a pod gets, except the folders that Skip names.
type Bundle struct {
	Paths []string
	Skip  func(dir string) bool // may be nil
}

// Size is an error past the limit, which it finds without reading any file.
func (b Bundle) Size() (total int64, err error) {
	err = b.walk(func(_, file string, info fs.FileInfo) error {
		total += info.Size()
		if total > copyLimit {
			return fmt.Errorf("the workload's files are over %d GiB at %s: run from a folder with only what it needs", copyLimit>>30, file)
		}
		return nil
	})
	return total, err
}

// Send writes what the role Files reads.
func (b Bundle) Send(w io.Writer) error {
	archive := tar.NewWriter(w)
	err := b.walk(func(name, file string, info fs.FileInfo) error { return addFile(archive, name, file, info) })
	if err != nil {
		return err
	}
	return errors.Join(archive.WriteHeader(&tar.Header{Name: lastEntry, Typeflag: tar.TypeDir}), archive.Close())
}

func (b Bundle) walk(visit func(name, file string, info fs.FileInfo) error) error {
	for _, path := range b.Paths {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		err = filepath.Walk(target, func(file string, info fs.FileInfo, err error) error {
			switch {
			case errors.Is(err, fs.ErrNotExist): // it was removed a moment ago
				return nil
			case err != nil:
				return err
			case file != target && info.IsDir() && b.Skip != nil && b.Skip(file):
				return filepath.SkipDir
			}
			return visit(path[1:]+strings.TrimPrefix(file, target), file, info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addFile leaves out sockets, pipes and devices.
func addFile(archive *tar.Writer, name, path string, info fs.FileInfo) error {
	if info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	link, _ := os.Readlink(path)
	header, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}
	// A JVM checks the times of its jars against its class-data archive, and the writer would round them up.
	header.Name, header.ModTime = name, header.ModTime.Truncate(time.Second)
	err = archive.WriteHeader(header)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.CopyN(archive, file, info.Size())
	return err
}

// receiveFiles is run from a binary with a name of its own for each attempt.
func receiveFiles() error {
	unix.Umask(0)      // each container may have another user
	if exists(Ready) { // an earlier attempt has succeeded, and the harness did not hear of it
		return acknowledge(nil)
	}
	dir := filepath.Join(Home, CopyDir)
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o777))
	if err == nil {
		err = unpack(os.Stdin, dir)
	}
	for _, pipe := range []string{Gate, stdinPipe} {
		if err == nil && !exists(pipe) {
			err = unix.Mkfifo(pipe, 0o666)
		}
	}
	if err == nil {
		err = os.Rename(os.Args[0], Binary)
	}
	if err != nil {
		return err
	}
	return acknowledge(os.WriteFile(Ready, nil, 0o644))
}

func acknowledge(err error) error {
	if err == nil {
		_, err = fmt.Print(Done)
	}
	return err
}

func unpack(r io.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if err != nil {
			return fmt.Errorf("read the files: %w", err)
		}
		if header.Name == lastEntry {
			_, err := io.Copy(io.Discard, r)
			return err
		}
		if err := unpackEntry(root, header, archive); err != nil {
			return err
		}
	}
}

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(header.Name), 0o777); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(header.Name, 0o777)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, header.Name)
	}
	mode := fs.FileMode(0o666)
	if header.Mode&0o111 != 0 {
		mode = 0o777
	}
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), root.Chtimes(header.Name, header.ModTime, header.ModTime))
}
