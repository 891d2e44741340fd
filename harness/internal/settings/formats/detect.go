package formats

import (
	"path/filepath"
	"regexp"
	"strings"

	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/settings/dotenv"
	"oomlab/harness/internal/settings/flink"
	"oomlab/harness/internal/settings/jvmoptions"
	"oomlab/harness/internal/settings/properties"
	"oomlab/harness/internal/settings/spark"
)

var (
	sqlLine       = regexp.MustCompile(`(?i)^(/\*|![a-z]|(set|reset|use|source|add|select|insert|create|drop|alter|with|from|load|analyze|msck|explain|truncate|merge|update|delete|show|describe)([\s\p{Z};]|$))`)
	yamlLine      = regexp.MustCompile(`^(%YAML|(- +)?["']?[A-Za-z][\w-]*["']?\s*:([\s\p{Z}]|$))`)
	frameworkLine = regexp.MustCompile(`^(spark|mapreduce|mapred|hive|tez|yarn)\.`)
	submitLine    = regexp.MustCompile(`^(--(hive)?conf\s+\S+=|--(executor|driver)-memory|spark-submit\s)`)
)

// detect tells the format from the first line that is not a comment. The name
// counts only where the content leaves a choice.
func detect(path, text string) (*reader, error) {
	if err := refuseText(path, text); err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(path))
	isSQL := extension == ".hql" || extension == ".sql" || extension == ".q" || extension == ".hiverc"
	empty, hasSQLComment := optionsReader, false
	isFlink, isSubmit := flink.Holds(path, text), !isSQL && spark.HoldsSubmit(text)
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#' || line == "---" || strings.HasPrefix(line, "--- #"):
		case strings.HasPrefix(line, "```"):
			return nil, settings.Origin{File: path, Line: number}.Errorf("this is a code block of Markdown: remove the lines of ```")
		case !isSubmit && !isSQL && !jvmoptions.FirstLine.MatchString(line) && isScript(extension, text):
			return nil, refuseScript(settings.Origin{File: path, Line: number})
		case !isSubmit && !jvmoptions.FirstLine.MatchString(line) && !frameworkLine.MatchString(line) && dotenv.IsNamed(path):
			return dotenvReader, nil
		case line[0] == '<':
			return xmlReader, nil
		case (line[0] == '[' || line[0] == '{') && extension != ".yaml" && extension != ".yml":
			return jsonReader, nil
		case line[0] == '!' && !isSQL && !strings.HasPrefix(line, "!connect"):
			empty = propertiesReader
		case isFlink:
			return flinkReader, nil
		case isSubmit && !yamlLine.MatchString(line) && !properties.FirstLine.MatchString(line):
			return submitReader, nil
		case dotenv.FirstLine.MatchString(line) && !isSQL:
			return dotenvReader, nil
		case submitLine.MatchString(line) && !isSQL:
			return nil, settings.Origin{File: path, Line: number}.Errorf("a command line is not a settings file: write each setting as a line of KEY=VALUE")
		case strings.HasPrefix(line, "--") && (isSQL || !jvmoptions.FirstLine.MatchString(line) || setsSomething.MatchString(text)):
			empty, hasSQLComment = hiveReader, true
		case jvmoptions.FirstLine.MatchString(line):
			return optionsReader, nil
		case sqlLine.MatchString(line) && (isSQL || !isScript(extension, text)):
			return hiveReader, nil
		case properties.FirstLine.MatchString(line):
			return propertiesReader, nil
		case yamlLine.MatchString(line), line[0] == '[', line[0] == '{':
			return yamlReader, nil
		case isSQL:
			return hiveReader, nil
		default:
			return nil, settings.Origin{File: path, Line: number}.Errorf("not a settings file: expected %s", settings.Expected)
		}
	}
	switch {
	case path == settings.Stdin:
		return nil, settings.Origin{File: path}.Errorf("standard input is empty: check the command that writes to it")
	case dotenv.IsNamed(path):
		return dotenvReader, nil
	case isSQL:
		return hiveReader, nil
	case extension == ".xml" || extension == ".json" || extension == ".yaml" || extension == ".yml":
		return nil, settings.Origin{File: path, Line: 1}.Errorf("the file is empty, which a %s file of settings cannot be", extension)
	case extension == ".conf" || extension == ".properties":
		return propertiesReader, nil
	case hasSQLComment && strings.Contains(text, "--X"):
		return optionsReader, nil // a mistyped option and not a comment
	}
	return empty, nil
}

var setsSomething = regexp.MustCompile(`(?im)^\s*set\s`)
