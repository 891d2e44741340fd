package command

import (
	"path"
	"regexp"
	"slices"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/settings"
)

// Candidate is a container that may be the one that runs Java.
type Candidate struct {
	Names     []string // the first is the one to list
	At        settings.Origin
	Image     string
	Words     []string // of its command
	Variables []string // their names
	// OnlyByName marks one that ends before the others start.
	OnlyByName bool
	// Sidecar marks one that gives way to any other with the same sign of Java.
	Sidecar bool
}

var (
	javaWord  = regexp.MustCompile(`(^|[\s/;&"'])java($|[\s"'])|(^|\s)-(Xm[xs]|XX:)`)
	javaImage = regexp.MustCompile(`(?i)java($|[^s])|jdk|jre|temurin|corretto|zulu|tomcat|jetty`)
	// productImage is that of a common product that runs on a JVM.
	productImage = regexp.MustCompile(`(?i)(^|/|cp-)(kafka|zookeeper|cassandra|elasticsearch|opensearch|logstash|solr|keycloak|neo4j|trino|flink|spark|jenkins|wildfly)($|[:@])`)
)

func (c Candidate) showsJava() bool {
	return slices.ContainsFunc(c.Variables, JavaVariable.MatchString) ||
		slices.ContainsFunc(c.Words, func(word string) bool { return jvm.IsJava(word) || javaWord.MatchString(word) })
}

// Choose takes the named candidate, or else the one with the best sign of Java. kind is the file's own word for one.
func Choose(r *settings.Reader, file, kind string, candidates []Candidate) (int, error) {
	tests := []func(Candidate) bool{
		Candidate.showsJava,
		func(c Candidate) bool { return javaImage.MatchString(c.Image) },
		func(c Candidate) bool { return productImage.MatchString(c.Image) },
		func(Candidate) bool { return true },
	}
	if r.Container != "" {
		tests = []func(Candidate) bool{func(c Candidate) bool { return slices.Contains(c.Names, r.Container) }}
	}
	for _, test := range tests {
		var found []Candidate
		index := 0
		hasMain := slices.ContainsFunc(candidates, func(c Candidate) bool { return !c.OnlyByName && !c.Sidecar && test(c) })
		for i, c := range candidates {
			givesWay := c.OnlyByName || c.Sidecar && hasMain
			if (!givesWay || r.Container != "") && test(c) {
				found, index = append(found, c), i
			}
		}
		if len(found) > 1 {
			return 0, found[1].At.Errorf("several %ss may be the one that runs Java: choose with --container from %s", kind, namesOf(found))
		}
		if len(found) == 0 {
			continue
		}
		if r.Container == "" && len(candidates) > 1 {
			r.Assume(found[0].At, "the %s %s is the one that runs Java (--container)", kind, settings.Quote(path.Base(found[0].Names[0])))
		}
		return index, nil
	}
	if len(candidates) == 0 {
		return 0, settings.Origin{File: file, Line: 1}.Errorf("there is no %s in it", kind)
	}
	return 0, settings.Origin{File: file}.Errorf("no %s %s: choose with --container from %s", kind, settings.Quote(r.Container), namesOf(candidates))
}

func namesOf(candidates []Candidate) string {
	var names []string
	for _, c := range candidates {
		names = append(names, c.Names[0])
	}
	return settings.SomeOf(names)
}
