package tree

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"oomlab/harness/internal/settings"
)

// The parser takes some hundred bytes for each token.
const maxYAMLBytes = 1 << 20

// The library knows YAML 1.1. Released files may use these from 1.2: its directive, a ? or
// a leading : inside brackets, as in [curl, http://host/?a=b, :80], JSON's \/ and \ud83d\ude00,
// a dot in an anchor's name, and a document with no --- after one that ends with three dots.
// They may also have a value that starts with %, as in [printf, %s], and control characters.
var (
	versionDirective  = regexp.MustCompile(`(?m)^%YAML 1\.2`)
	documentEnd       = regexp.MustCompile(`(?m)^\.\.\.([ \t]|$)`)
	dottedAnchor      = regexp.MustCompile(`[&*][\w-]+\.[\w.-]*`)
	innerQuestionMark = regexp.MustCompile(`([^\s\[{,])\?`)
	leadingColon      = regexp.MustCompile(`([\[,]\s*):([^\s,\]])`)
	leadingPercent    = regexp.MustCompile(`([\[, ])%`)
	jsonEscape        = regexp.MustCompile(`\\(?:\\|/|u[dD][89abAB]\w\w\\u[dD]\w{3})`)
	hiddenEscape      = regexp.MustCompile(backslash + `(?:/|u\w{4}` + backslash + `u\w{4})`)
)

// While the library parses, a character is hidden by moving it to this plane of private characters.
const (
	hidden       = 0x100000
	questionMark = string(hidden + '?')
	colon        = string(hidden + ':')
	backslash    = string(hidden + '\\')
	percent      = string(hidden + '%')
	dot          = "_-dot-_" // an anchor's name must be ASCII
)

// hideControl also hides the two separators, which end a line in YAML 1.1 only.
func hideControl(r rune) rune {
	if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) && !strings.ContainsRune("\t\r\n", r) {
		return hidden + r
	}
	return r
}

func reveal(text string) string {
	return strings.Map(func(r rune) rune { return r &^ hidden }, strings.ReplaceAll(text, dot, "."))
}

func hideFromLibrary(text string) string {
	text = strings.Map(hideControl, text)
	text = documentEnd.ReplaceAllString(text, "---$1")
	text = dottedAnchor.ReplaceAllStringFunc(text, func(name string) string { return strings.ReplaceAll(name, ".", dot) })
	text = versionDirective.ReplaceAllString(text, "%YAML 1.1")
	text = innerQuestionMark.ReplaceAllString(text, "${1}"+questionMark)
	text = leadingColon.ReplaceAllString(text, "${1}"+colon+"${2}")
	text = leadingPercent.ReplaceAllString(text, "${1}"+percent)
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if escape == `\\` {
			return escape
		}
		return strings.ReplaceAll(escape, `\`, backslash)
	})
}

func textOf(scalar *yaml.Node) string {
	text := scalar.Value
	if scalar.Style&yaml.DoubleQuotedStyle != 0 {
		text = hiddenEscape.ReplaceAllStringFunc(text, func(escape string) string {
			_ = json.Unmarshal([]byte(`"`+reveal(escape)+`"`), &escape) // a malformed one stays as it is
			return escape
		})
	}
	return reveal(text)
}

// YAML returns the documents of a YAML file that are not empty.
func YAML(path, text string) ([]*Node, error) {
	if len(text) > maxYAMLBytes {
		return nil, settings.Origin{File: path}.Errorf("larger than 1 MiB, the limit for YAML")
	}
	text = hideFromLibrary(text)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	c := converter{path: path, anchors: map[*yaml.Node]*Node{}}
	var documents []*Node
	for {
		var parsed yaml.Node
		err := decoder.Decode(&parsed)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, syntaxError(path, text, err)
		}
		document, err := c.convert(parsed.Content[0], 1)
		if err != nil {
			return nil, err
		}
		if !document.Is(Null) {
			documents = append(documents, document)
		}
	}
}

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)'`)
	// A web page puts these in place of the spaces that YAML needs.
	falseSpace = regexp.MustCompile(`(?m)^(?: *| *(?:- )?[\w.-]+:)[` + settings.Invisible + `]`)
	// The library counts the lines of these faults from 0.
	structureFault = regexp.MustCompile(`^did not find expected (key|node|'-'|','|<)`)
)

// syntaxError puts the library's error, which is only text, in the form of all others.
func syntaxError(path, text string, err error) error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	if structureFault.MatchString(cause) {
		line++
	}
	at := settings.Origin{File: path, Line: min(max(line, 1), 1+strings.Count(strings.TrimSpace(text), "\n"))}
	anchor := unknownAnchor.FindStringSubmatch(cause)
	unseen := falseSpace.FindStringIndex(text)
	switch {
	case unseen != nil:
		at.Line = 1 + strings.Count(text[:unseen[0]], "\n")
		cause = "this line has a no-break space or another invisible character: type it again with plain spaces"
	case anchor != nil: // its name may be a password that starts with *
		before, _, _ := strings.Cut(text, "*"+anchor[1])
		at.Line = 1 + strings.Count(before, "\n")
		return noAnchor(at)
	case strings.HasSuffix(cause, "cannot start any token"):
		cause = "indent with spaces and not tabs, and put a value that starts with @ or ` in quotes"
	case strings.HasSuffix(cause, "alphabetic or numeric character"):
		cause = "name an anchor with ASCII letters, digits, dots, - and _, and put a value that starts with * or & in quotes"
	case strings.HasPrefix(cause, "exceeded max depth"):
		return tooDeep(at)
	}
	return at.Errorf("not valid YAML: %s", cause)
}

func noAnchor(at settings.Origin) error {
	return at.Errorf("an alias names no anchor above it; put a value that starts with * in quotes")
}

func tooDeep(at settings.Origin) error {
	return at.Errorf("nested more than %d deep, the limit", settings.MaxNesting)
}

// converter shares the node of an anchor among its aliases, and counts what
// they would come to if they were written out.
type converter struct {
	path    string
	anchors map[*yaml.Node]*Node
	aliased int
}

func (c *converter) convert(from *yaml.Node, depth int) (*Node, error) {
	n := &Node{At: settings.Origin{File: c.path, Line: from.Line}, size: 8 + len(from.Value)}
	if !strings.HasPrefix(from.Tag, "!!") {
		n.Tag = from.Tag
	}
	var err error
	switch {
	case from.Kind == yaml.AliasNode:
		return c.alias(from.Alias, n.At)
	case from.Kind == yaml.ScalarNode:
		fillScalar(n, from)
	case depth > settings.MaxNesting:
		err = tooDeep(n.At)
	case from.Kind == yaml.SequenceNode:
		err = c.fillList(n, from.Content, depth)
	default:
		err = c.fillMapping(n, from, depth)
	}
	if from.Anchor != "" {
		c.anchors[from] = n
	}
	return n, err
}

func fillScalar(n *Node, from *yaml.Node) {
	if from.Tag == "!!null" {
		return
	}
	n.Shape, n.Text = Scalar, textOf(from)
	n.Verbatim = from.Style&yaml.LiteralStyle != 0
	n.Block = n.Verbatim || from.Style&yaml.FoldedStyle != 0
	if !strings.HasPrefix(from.Tag, "!!") { // the name after CloudFormation's !Ref must not pass for the value
		n.Text = strings.TrimSpace(from.Tag + " " + n.Text)
	}
}

func (c *converter) alias(anchor *yaml.Node, at settings.Origin) (*Node, error) {
	value := c.anchors[anchor]
	if value == nil {
		return nil, noAnchor(at)
	}
	c.aliased += value.size
	if c.aliased > settings.MaxExpanded {
		return nil, at.Errorf("aliases expand past the limit of 16 MiB a file")
	}
	return value, nil
}

func (c *converter) fillList(n *Node, items []*yaml.Node, depth int) error {
	n.Shape = List
	for _, from := range items {
		item, err := c.convert(from, depth+1)
		if err != nil {
			return err
		}
		n.Items = append(n.Items, item)
		n.size += item.size
	}
	return nil
}

func (c *converter) fillMapping(n *Node, from *yaml.Node, depth int) error {
	n.Shape = Mapping
	lines := map[string]int{}
	var merged []*Node
	for pair := range slices.Chunk(from.Content, 2) {
		if from.Style&yaml.FlowStyle != 0 {
			pair = spaced(pair)
		}
		key, keyErr := c.convert(pair[0], depth+1)
		value, valueErr := c.convert(pair[1], depth+1)
		if err := cmp.Or(keyErr, valueErr, key.Want(Scalar, "a key")); err != nil {
			return err
		}
		n.size += key.size + value.size
		switch name := key.Word(); {
		case pair[0].Tag == "!!merge" && value.Is(List):
			merged = append(merged, value.Items...)
		case pair[0].Tag == "!!merge":
			merged = append(merged, value)
		case lines[name] > 0:
			return key.At.Errorf("not valid YAML: %s is given on line %d too", settings.Quote(name), lines[name])
		default:
			lines[name] = pair[0].Line
			n.Fields = append(n.Fields, Field{Key: name, Line: pair[0].Line, Value: value})
		}
	}
	// A map's own keys beat merged ones, and an earlier merge beats a later one.
	for _, other := range merged {
		if err := other.Want(Mapping, "what << merges"); err != nil {
			return err
		}
		for _, field := range other.Fields {
			if lines[field.Key] == 0 {
				lines[field.Key] = field.Line
				n.Fields = append(n.Fields, field)
			}
		}
	}
	return nil
}

// spaced reads {seed:2} as {seed: 2}, which released files rely on. To YAML it is one key with no value.
func spaced(pair []*yaml.Node) []*yaml.Node {
	key, value := pair[0], pair[1]
	if key.Style != 0 || value.Tag != "!!null" || value.Value != "" || !strings.Contains(key.Value, ":") {
		return pair
	}
	var parsed yaml.Node
	err := yaml.Unmarshal([]byte("{"+strings.Replace(key.Value, ":", ": ", 1)+"}"), &parsed)
	if err != nil || len(parsed.Content[0].Content) != 2 {
		return pair
	}
	pair = parsed.Content[0].Content
	pair[0].Line, pair[1].Line = key.Line, key.Line
	return pair
}
