package formats

import (
	"cmp"
	"path/filepath"
	"slices"

	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/settings/compose"
	"oomlab/harness/internal/settings/dotenv"
	"oomlab/harness/internal/settings/kubernetes"
	"oomlab/harness/internal/settings/spark"
	"oomlab/harness/internal/settings/tree"
)

// FileError says in which of the files given a fault was met.
type FileError struct {
	error
	Index int
}

// file is one whose format is known.
type file struct {
	*settings.Reader
	path, text string
	format     *settings.Format
	documents  []*tree.Node
	read       func() error // nil for a format whose files are read together
	serves     bool         // it is part of another file's layer
}

// ReadAll reads files that were given together, and gives their layers in order. A file that
// only serves another, as a ConfigMap serves a pod or a .env file a Compose file, has no layer of its own.
func ReadAll(paths []string, o settings.Options) ([]settings.Layer, error) {
	var files []*file
	var manifests []*tree.Node
	for i, path := range paths {
		f, err := open(path, o)
		if err != nil {
			return nil, FileError{err, i}
		}
		files = append(files, f)
		if f.format == kubernetes.Format {
			manifests = append(manifests, f.documents...)
		}
	}
	if err := readCompose(files); err != nil {
		return nil, err
	}
	var layers []settings.Layer
	for i, f := range files {
		var err error
		if f.format == kubernetes.Format {
			f.serves, err = kubernetes.Read(f.Reader, f.path, f.documents, manifests)
		} else if f.read != nil && !f.serves {
			err = f.read()
		}
		if err := cmp.Or(err, checkKeys(f.Layer.Entries)); err != nil {
			return nil, FileError{err, i}
		}
		if len(f.Layer.Entries) == 0 {
			f.Assume(settings.Origin{File: f.path}, "read as %s, in which it sets nothing", f.format.Name)
		}
		if !f.serves {
			layers = append(layers, f.Layer)
		}
	}
	return layers, nil
}

func open(path string, o settings.Options) (*file, error) {
	r, text, err := settings.Open(path, o)
	if err != nil {
		return nil, err
	}
	how, err := detect(path, text)
	if err != nil {
		return nil, err
	}
	if how == flinkReader && holdsValues(path, text) {
		how = yamlReader
	}
	f := &file{Reader: r, path: path, text: text, format: how.format}
	if how.parse == nil {
		r.Layer.Format, f.read = f.format, func() error { return how.read(r, path, text) }
		return f, nil
	}
	f.documents, err = how.parse(path, text)
	if err != nil {
		return nil, cmp.Or(refuseTemplate(path, text), err)
	}
	for _, candidate := range treeFormats {
		if !candidate.holds(f.documents) || candidate.format == spark.ApplicationFormat && meansPod(f.documents, o.Container) {
			continue
		}
		if candidate.format == kubernetes.Format && spark.HoldsApplication(f.documents) {
			r.Assume(settings.Origin{File: path}, "a container is meant, and not the Spark application beside it (--container)")
		}
		r.Layer.Format, f.format = candidate.format, candidate.format
		if candidate.read != nil {
			f.read = func() error { return candidate.read(r, path, f.documents) }
		}
		return f, nil
	}
	return nil, refuseTree(path, f.documents)
}

// meansPod is true of a file with containers, unless the name is that of a Spark application beside them.
func meansPod(documents []*tree.Node, name string) bool {
	return kubernetes.HoldsContainer(documents) && !spark.NamesApplication(documents, name)
}

// readCompose reads all Compose files as one project, into the layer of the last.
func readCompose(files []*file) error {
	var project, envFiles []compose.File
	last := -1
	for i, f := range files {
		given := compose.File{Path: f.path, Text: f.text, Documents: f.documents}
		switch f.format {
		case compose.Format:
			project, last = append(project, given), i
		case dotenv.Format:
			envFiles = append(envFiles, given)
		}
	}
	if last < 0 {
		return nil
	}
	used, err := compose.Read(files[last].Reader, project, envFiles)
	if err != nil {
		return FileError{err, last}
	}
	for i, f := range files {
		f.serves = f.format == compose.Format && i != last || slices.Contains(used, filepath.Clean(f.path))
		if f.format == dotenv.Format && !f.serves {
			f.Assume(settings.Origin{File: f.path}, "the service takes these variables, although the Compose file does not refer to them")
		}
	}
	return nil
}
