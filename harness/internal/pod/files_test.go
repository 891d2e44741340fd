package pod

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oomlab/harness/internal/sandbox"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestABundleArrivesWholeOrNotAtAll(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "my app"), t.TempDir()
	results := filepath.Join(from, "results")
	must(t, os.MkdirAll(results, 0o700), os.WriteFile(filepath.Join(from, "start"), []byte("text"), 0o700), os.Symlink("start", filepath.Join(from, "link")))
	changed := time.Unix(1e9, 9e8)
	must(t, os.Chtimes(filepath.Join(from, "start"), changed, changed))
	var sent bytes.Buffer
	must(t, Bundle{Paths: []string{from}, Skip: func(dir string) bool { return filepath.Base(dir) == "results" }}.Send(&sent))

	const lastEntryAndPadding = 3 * 512
	for size := 0; size <= sent.Len()-lastEntryAndPadding; size += 256 {
		if unpack(bytes.NewReader(sent.Bytes()[:size]), t.TempDir()) == nil {
			t.Errorf("the first %d of %d bytes passed for the whole", size, sent.Len())
		}
	}
	must(t, unpack(&sent, to))
	text, err := os.ReadFile(filepath.Join(to, from, "link"))
	info, statErr := os.Stat(filepath.Join(to, from, "start"))
	must(t, err, statErr)
	if string(text) != "text" || info.Mode()&0o005 != 0o005 || exists(filepath.Join(to, results)) {
		t.Errorf("the file has %q and the mode %s, or the results were sent", text, info.Mode())
	}
	if info.ModTime().Unix() != changed.Unix() {
		t.Errorf("the file's time went from %s to %s", changed, info.ModTime())
	}
}

func TestALargeBundleIsRefusedUnread(t *testing.T) {
	file := filepath.Join(t.TempDir(), "heap.hprof")
	must(t, os.WriteFile(file, nil, 0o600), os.Truncate(file, copyLimit+1))
	_, err := Bundle{Paths: []string{filepath.Dir(file)}}.Size()
	if err == nil || !strings.Contains(err.Error(), "over 2 GiB at "+file) {
		t.Errorf("got %v", err)
	}
}

func TestAPodCanWriteOnlyIntoTheFoldersThatAreCollected(t *testing.T) {
	dir := t.TempDir()
	wanted := filepath.Join(dir, "profiles")
	must(t, os.Mkdir(wanted, 0o700))
	var sent bytes.Buffer
	archive := tar.NewWriter(&sent)
	must(t, archive.WriteHeader(&tar.Header{Name: wanted + "/link", Typeflag: tar.TypeSymlink, Linkname: dir}))
	for _, name := range []string{wanted + "/1.jfr", wanted + "/../beside", wanted + "/link/through", ResultFile} {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Size: 2}))
		_, err := archive.Write([]byte("{}"))
		must(t, err)
	}
	_, err := ReadResult(&sent, []sandbox.Path{{Name: dir, Writable: true}, {Name: wanted, Collect: true}})
	outside, _ := os.ReadDir(dir)
	inside, _ := os.ReadDir(wanted)
	if err != nil || len(outside) != 1 || len(inside) != 1 || inside[0].Name() != "1.jfr" {
		t.Errorf("wrote %v and %v: %v", outside, inside, err)
	}
}
