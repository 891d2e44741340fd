package tree

import (
	"slices"
	"strings"
	"testing"
)

func TestFlowListsHoldWhatPeopleWriteInThem(t *testing.T) {
	documents, err := YAML("f", "- {name: a, words: [-Xmx64m, -XX:+UseG1GC, -Xlog:gc*:file=a, http://host/?a=b&c=d?, 1.10]}")
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, item := range documents[0].Items[0].Get("words").Items {
		words = append(words, item.Text)
	}
	if want := []string{"-Xmx64m", "-XX:+UseG1GC", "-Xlog:gc*:file=a", "http://host/?a=b&c=d?", "1.10"}; !slices.Equal(words, want) {
		t.Errorf("got %q, want %q", words, want)
	}
}

func TestWhatYAML12Adds(t *testing.T) {
	for text, want := range map[string]string{
		`["a\/b"]`: "a/b", `["a\\/b"]`: `a\/b`, `["a\\\/b"]`: `a\/b`, `['a\/b']`: `a\/b`, "- |\n  s/\\//,:x/": `s/\//,:x/`,
		`["\ud83d\ude00"]`: "\U0001F600", `[\ud83d\ude00]`: `\ud83d\ude00`, "[:8080]": ":8080", "[%s]": "%s", "- %d %s": "%d %s", `["a, :b"]`: "a, :b",
	} {
		documents, err := YAML("f", text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := documents[0].Items[0].Text; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestASyntaxErrorNamesTheLineOfWhatIsOpen(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb:\u00a02\nc: 3\n":   "f:2: not valid YAML: this line has a no-break space",
		"a: 1\nb: [1, 2\nc: 3\n":    "f:2: ",
		"a: 1\nb: {c: 1\nd: 3\n":    "f:2: ",
		"a: 1\nb: c: d\ne: 1\n":     "f:2: ",
		"a: 1\nb: 'c\ne: 1\n":       "f:2: ",
		"a:\n  b: 1\n c: 2\nd: 1\n": "f:3: ",
		"a: 1\nb: 2\nc: *d\ne: 1\n": "f:3: ",
		"a: 1\nb: &größe 2\n":       "f:2: not valid YAML: name an anchor with ASCII",
		"a: b: c\nd: 1\n":           "f:1: ",
	} {
		_, err := YAML("f", text)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// The first release read all of these.
func TestLooseFormsReadAsThePlainOnes(t *testing.T) {
	for loose, plain := range map[string]string{
		"a: &jvm.opts [b]\nc: *jvm.opts":       "a: [b]\nc: [b]",
		"a: &b.c 1\nd: &b-c 2\ne: *b.c":        "a: 1\nd: 2\ne: 1",
		"a: http://h/?b&c.d=*e.f":              `a: "http://h/?b\x26c.d=\x2ae.f"`,
		"...\na: 1\n... # end\nb: 2\n...\n":    "a: 1\n---\nb: 2",
		"a: 1\n...\n%YAML 1.2\n---\nb: 2":      "a: 1\n---\nb: 2",
		"# \x1b \u0085 b \u2028 c\na: b\u0092": `a: "b\x92"`,
		`{a:1,b:"c d", e:f:g, "h:i", j:k: 2}`:  `{a: 1, b: c d, e: "f:g", "h:i": , "j:k": 2}`,
		"a:b:":                                 `"a:b":`,
	} {
		got, err := YAML("f", loose)
		want, plainErr := YAML("f", plain)
		if err != nil || plainErr != nil || !slices.EqualFunc(got, want, (*Node).Equal) {
			t.Errorf("%q is not read as %q: %v, %v", loose, plain, err, plainErr)
		}
	}
}
