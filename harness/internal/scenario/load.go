package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/settings/tree"
	"oomlab/scenarios"
)

// Limits on a scenario file.
const (
	maxBytes = 256 << 10
	maxCases = 200
)

// Builtins names the built-in scenarios.
func Builtins() []string {
	files, _ := fs.Glob(scenarios.FS, "*.yaml")
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, ".yaml")
	}
	slices.Sort(files)
	return files
}

// Load reads a built-in scenario by its name, or else a file. The options are
// for the settings files that it names.
func Load(name string, options settings.Options) (Scenario, error) {
	if data, err := scenarios.FS.ReadFile(name + ".yaml"); err == nil {
		return Parse(name+".yaml", data, options)
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Scenario{}, fmt.Errorf("%s is neither a file nor a built-in scenario (%s)", name, strings.Join(Builtins(), ", "))
	}
	if err != nil {
		return Scenario{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	err = errors.Join(err, file.Close())
	if err != nil {
		return Scenario{}, err
	}
	return Parse(name, data, options)
}

// Parse reads a scenario. The files that it names are found from path's folder.
func Parse(path string, data []byte, options settings.Options) (Scenario, error) {
	if len(data) > maxBytes {
		return Scenario{}, fmt.Errorf("%s: a scenario may have at most %d KiB", path, maxBytes>>10)
	}
	root, err := parseDocument(path, data)
	if err != nil {
		return Scenario{}, err
	}
	if err := cmp.Or(checkVersion(root), errors.Join(unfilled(root)...)); err != nil {
		return Scenario{}, err
	}
	s := Scenario{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	base := &caseReader{dir: filepath.Dir(path), options: options}
	base.Name, base.Origin, base.Thresholds = "default", root.origin(), DefaultThresholds
	var cases node
	known := base.fields()
	known["version"] = func(node) error { return nil }
	known["declare"] = checkDeclared
	known["name"] = into(&s.Name, parseText)
	known["description"] = into(&s.Description, parseText)
	known["cases"] = func(n node) error { cases = n; return nil }
	if err := root.read(known); err != nil {
		return Scenario{}, err
	}
	base.closeLevel()
	if cases.Node == nil {
		c, err := base.finish(root)
		if err != nil {
			return Scenario{}, err
		}
		s.Cases = []Case{c}
		return s, nil
	}
	if len(cases.items()) > maxCases {
		return Scenario{}, cases.errorf("a scenario may have at most %d", maxCases)
	}
	for _, item := range cases.items() {
		c, err := base.readCase(item)
		if err != nil {
			return Scenario{}, err
		}
		if slices.ContainsFunc(s.Cases, func(other Case) bool { return other.Name == c.Name }) {
			return Scenario{}, item.errorf("two are called %q", c.Name)
		}
		s.Cases = append(s.Cases, c)
	}
	if len(s.Cases) == 0 {
		return Scenario{}, cases.errorf("the list is empty")
	}
	return s, nil
}

// checkDeclared accepts a copy of a built-in file. Package catalog reads only those, so a change would be lost.
func checkDeclared(n node) error {
	for _, name := range Builtins() {
		data, _ := scenarios.FS.ReadFile(name + ".yaml")
		builtin, err := parseDocument(name, data)
		if err != nil || n.Equal(builtin.Get("declare")) {
			return err
		}
	}
	return n.errorf("only the scenarios inside oomlab can declare a workload: remove this key and set params, or build oomlab again with this file in scenarios")
}

func parseDocument(path string, data []byte) (node, error) {
	text, err := settings.Decode(data)
	if err != nil {
		return node{}, fmt.Errorf("%s: %w", path, err)
	}
	bodies, err := tree.YAML(path, text)
	if err != nil {
		return node{}, err
	}
	if len(bodies) == 0 {
		return node{}, fmt.Errorf("%s:1: the file is empty; 'oomlab init' writes a scenario to start from", path)
	}
	if len(bodies) > 1 {
		return node{}, fmt.Errorf("%s:%d: a scenario is one YAML document", path, bodies[1].At.Line)
	}
	return node{Node: bodies[0], line: 1}, nil
}

// Todo starts a value that the user has still to fill in.
const Todo = "TODO:"

// unfilled gives an error for each such value.
func unfilled(n node) []error {
	if what, ok := strings.CutPrefix(n.Word(), Todo); ok {
		return []error{n.origin().Errorf("%s is still to be filled in: %s", n.key, strings.TrimSpace(what))}
	}
	children, _ := n.entries()
	if n.Is(tree.List) {
		children = n.items()
	}
	var errs []error
	for _, child := range children {
		if !slices.Contains([]string{"name", "description", "note", "claims"}, child.key) { // these are free text
			errs = append(errs, unfilled(child)...)
		}
	}
	return errs
}

// checkVersion comes first: a later format's keys would be called unknown.
func checkVersion(root node) error {
	entries, err := root.entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.EqualFold(entry.key, "version") {
			text, err := entry.text()
			if err == nil && text != strconv.Itoa(Version) {
				return entry.errorf("this oomlab reads format %d, not %q", Version, text)
			}
			return err
		}
	}
	return root.errorf("not a scenario: it needs the line \"version: %d\"", Version)
}
