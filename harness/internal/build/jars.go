package build

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"oomlab/harness/internal/catalog"
	"oomlab/javaload"
)

// Folders and files of javaload.FS.
const (
	workloadSources = "src"
	probeSources    = "probe"
	releasedProbe   = "probe.jar"
)

// Jars is a jar that oomlab compiled, with the libraries that it needs.
type Jars struct {
	jar       string
	libraries string // a folder, or "" if the JDK is enough
}

// Jar is the path of the compiled jar.
func (j Jars) Jar() string { return j.jar }

// Folders lists what a container must see. Each name changes with the folder's content.
func (j Jars) Folders() []string {
	if j.libraries == "" {
		return []string{filepath.Dir(j.jar)}
	}
	return []string{filepath.Dir(j.jar), j.libraries}
}

// ClassPath is the value for java's -cp.
func (j Jars) ClassPath() string {
	if j.libraries == "" {
		return j.jar
	}
	return j.jar + ":" + filepath.Join(j.libraries, "*")
}

// Build returns a built-in workload's jars for a version of its library, "" for the default.
func Build(ctx context.Context, name, version string, progress io.Writer) (Jars, error) {
	w, ok := catalog.Lookup(name)
	if !ok {
		return Jars{}, fmt.Errorf("no built-in workload is called %q", name)
	}
	libraries, err := Libraries(ctx, w.Artifacts(version), progress)
	if err != nil {
		return Jars{}, fmt.Errorf("build %s: %w", w.Label(version), err)
	}
	key := name + "-" + digest(contentOf(workloadSources), w.Class, filepath.Base(libraries))
	dir, err := cachedJars(ctx, key, progress, func(scratch, dir string) error {
		_, _ = fmt.Fprintf(progress, "building the workload %s (once)\n", w.Label(version))
		// From the main class, javac finds the other sources that this workload needs.
		main := path.Join(workloadSources, strings.ReplaceAll(w.Class, ".", "/")+".java")
		arguments := []string{"-sourcepath", workloadSources, "-cp", jarsIn(libraries), main}
		resources := map[string]string{"log4j.properties": workloadSources + "/log4j.properties"}
		return compileJar(ctx, scratch, filepath.Join(dir, name+".jar"), arguments, resources)
	})
	return Jars{jar: filepath.Join(dir, name+".jar"), libraries: libraries}, err
}

// Probe returns the Java agent. A release carries it, and any other oomlab compiles it.
func Probe(ctx context.Context, progress io.Writer) (Jars, error) {
	key := "probe-" + digest(contentOf(probeSources))
	dir, err := cachedJars(ctx, key, progress, func(scratch, dir string) error {
		jar := filepath.Join(dir, "probe.jar")
		released, err := javaload.FS.ReadFile(releasedProbe)
		if err == nil {
			return os.WriteFile(jar, released, 0o644)
		}
		_, _ = fmt.Fprintln(progress, "building the probe (once)")
		resources := map[string]string{"META-INF/MANIFEST.MF": probeSources + "/MANIFEST.MF"}
		return compileJar(ctx, scratch, jar, javaFiles(probeSources), resources)
	})
	return Jars{jar: filepath.Join(dir, "probe.jar")}, err
}

// CarriesProbe reports whether Probe needs no compiler.
func CarriesProbe() bool {
	_, err := javaload.FS.ReadFile(releasedProbe)
	return err == nil
}

// compileJar runs javac on a copy of the sources, and packs the classes. The
// resources map names in the jar to files among the sources.
func compileJar(ctx context.Context, scratch, jar string, arguments []string, resources map[string]string) error {
	classes, err := compile(ctx, scratch, arguments)
	if err != nil {
		return err
	}
	for name, source := range resources {
		if err := copyFile(filepath.Join(scratch, source), filepath.Join(classes, name)); err != nil {
			return err
		}
	}
	file, err := os.Create(jar)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(classes)), archive.Close(), file.Close())
}

// compile makes classes for Java 8 and later, and returns their folder.
func compile(ctx context.Context, scratch string, arguments []string) (string, error) {
	jdk, err := FindCompiler(ctx)
	if err != nil {
		return "", err
	}
	classes := filepath.Join(scratch, "classes")
	if err := errors.Join(os.CopyFS(scratch, javaload.FS), os.Mkdir(classes, 0o755)); err != nil {
		return "", err
	}
	// The first option makes a short run of javac faster. Java 8 has no --release, and needs none.
	options := []string{"-J-XX:TieredStopAtLevel=1", "-g", "-proc:none", "-encoding", "UTF-8", "-Xlint:-options", "-d", "classes"}
	if jdk.Major() != 8 {
		options = append(options, "--release", "8")
	}
	_, err = runTool(ctx, scratch, nil, jdk.Tool("javac"), slices.Concat(options, arguments)...)
	return classes, err
}

// jarsIn is a class path for javac, which may be empty.
func jarsIn(libraries string) string {
	if libraries == "" {
		return ""
	}
	return filepath.Join(libraries, "*")
}

// sourceFiles lists a folder of the embedded sources, which cannot fail to be read.
func sourceFiles(folder string) []string {
	var names []string
	_ = fs.WalkDir(javaload.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func javaFiles(folder string) []string {
	return slices.DeleteFunc(sourceFiles(folder), func(name string) bool { return path.Ext(name) != ".java" })
}

// contentOf is a digest of a folder of the embedded sources.
func contentOf(folder string) string {
	var parts []string
	for _, name := range sourceFiles(folder) {
		content, _ := javaload.FS.ReadFile(name)
		parts = append(parts, name, string(content))
	}
	return digest(parts...)
}
