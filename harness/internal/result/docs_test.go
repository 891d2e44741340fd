package result

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// addFields collects the JSON names in a type, and in all that it holds.
func addFields(names map[string]bool, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		addFields(names, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" {
				names[name] = true
			}
			if name != "" || field.Anonymous {
				addFields(names, field.Type)
			}
		}
	}
}

func TestTheDocsNameEveryField(t *testing.T) {
	missing := map[string]bool{}
	addFields(missing, reflect.TypeFor[Run]())
	if !missing["peak_rss_bytes"] || !missing["remedies"] {
		t.Fatalf("the nested fields were not found: %v", missing)
	}
	code, word := regexp.MustCompile("`[^`\n]+`"), regexp.MustCompile(`\w+`)
	page, err := os.ReadFile("../../../docs/results.md")
	if err != nil {
		t.Fatal(err)
	}
	quoted := strings.Join(code.FindAllString(string(page), -1), " ")
	for _, field := range word.FindAllString(quoted, -1) {
		delete(missing, field)
	}
	for field := range missing {
		t.Errorf("docs/results.md does not name the field %q", field)
	}
}
