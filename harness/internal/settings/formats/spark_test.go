package formats

import (
	"strings"
	"testing"

	"oomlab/harness/internal/settings"
	"oomlab/harness/internal/settings/kubernetes"
	"oomlab/harness/internal/settings/properties"
	"oomlab/harness/internal/settings/spark"
)

const (
	executorMemory = "spark.executor.memory="
	language       = "spark.kubernetes.resource.type="
)

// The rules are those of SparkSubmitOptionParser and SparkSubmitArguments.
var submitCases = []readCase{
	{
		name: "a script", text: "#!/bin/bash\nset -eu\nexec $SPARK_HOME/bin/spark-submit --verbose --class A \\\n  -c 'spark.a=b c' \\\n  --executor-memory=2g \\\n  a.py",
		want: "spark.a=b c | " + executorMemory + "2g | " + language + "python", lines: []int{4, 5, 6},
	},
	{name: "a flag beats --conf", text: "spark-submit --executor-memory 2g --conf " + executorMemory + "1g", want: executorMemory + "1g | " + executorMemory + "2g"},
	{name: "options alone", text: "--conf spark.a=1 \\\n--driver-memory 1g", want: "spark.a=1 | spark.driver.memory=1g"},
	{name: "after the application", text: "spark-submit a.jar --executor-memory 2g", want: language + "java", note: "goes to the application"},
	{name: "variables", text: "N=2\nexport O=\"--executor-memory ${N}g\"\nspark-submit $O", want: executorMemory + "2g"},
	{name: "a default", text: "M=${M:-3g}\nspark-submit --executor-memory $M", want: executorMemory + "3g", note: "$M is not set"},
	{name: "unknown options", text: "spark-submit $MORE --executor-memory 1g", want: executorMemory + "1g", note: "$MORE adds no settings"},
	{name: "an array", text: "A=(--executor-memory 8g)\nA+=(-c 'spark.a=b c')\nspark-submit \"${A[@]}\" a", want: "spark.a=b c | " + executorMemory + "8g"},
	{name: "an assigned default", text: ": \"${M:=4}\"\nspark-submit --executor-memory $((M * 2))g", want: executorMemory + "8g", note: "$M is not set"},
	{name: "in a function", text: "main() {\n M=2g\n spark-submit --executor-memory $M\n}\nmain", want: executorMemory + "2g"},
	{name: "an unknown name", text: "spark-submit --name $(date) --executor-memory 1g", want: executorMemory + "1g"},
	{name: "an unknown host", text: "spark-submit --master k8s://$HOST", want: "spark.master=k8s://"},
	{
		name: "a properties file is weakest", text: "spark-submit --conf spark.a=2 --properties-file p", others: files{"p": "spark.a 1"},
		want: "spark.a=1 | spark.a=2",
	},
	{name: "one that is elsewhere", text: "spark-submit --properties-file /etc/p --conf spark.a=2", want: "spark.a=2", note: "it was not found"},

	{name: "an unknown size", text: "\nspark-submit --executor-memory ${N}g", err: "job.sh:2: spark.executor.memory depends on $N"},
	{name: "a size under a condition", text: "M=1g\nif big; then M=8g; fi\nspark-submit --executor-memory $M", err: "depends on $M"},
	{name: "a size from a loop", text: "M=1g\nfor M in 4g 8g; do spark-submit --executor-memory $M; done", err: "depends on $M"},
	{name: "a size that is read", text: "M=1g\nread -r M\nspark-submit --executor-memory $M", err: "depends on $M"},
	{name: "unknown options and no size", text: "spark-submit --master yarn $MORE a.jar", err: "job.sh:1: the sizes may be in $MORE"},
	{name: "an unknown --conf and no size", text: "spark-submit --conf \"$1\" a.jar", err: "the sizes may be in $1"},
	{name: "two jobs", text: "spark-submit a.py\nspark-submit b.py", err: "job.sh:2: the script calls spark-submit more than once"},
	{name: "a lost backslash", text: "spark-submit --master yarn\n  --executor-memory 2g a.py", err: "job.sh:2: this line is not part of the command"},
	{name: "a space after one", text: "spark-submit \\ \n  --executor-memory 2g a.py", err: "job.sh:1: a space follows"},
	{name: "a mistyped option", text: "spark-submit --executor-memroy 2g", err: "did you mean --executor-memory?"},
	{name: "spaces in --conf", text: "spark-submit --conf spark.a = 1", err: "takes KEY=VALUE"},
	{name: "no value", text: "spark-submit --executor-memory", err: "has no value"},
	{name: "no call", text: "#!/bin/sh\necho spark-submit a.py", err: "no call of it"},
	{name: "an open quote", text: "spark-submit --conf 'spark.a.password=x", err: "job.sh:1: not a valid shell script"},
	{name: "doubling", text: "A=x;" + strings.Repeat("A=$A$A;", 99) + "\nspark-submit $A", err: "expand past"},
}

func TestSparkSubmit(t *testing.T) { runCases(t, "job.sh", spark.SubmitFormat, submitCases) }

const onKubernetes = "spark.master=k8s://cluster | spark.submit.deployMode=cluster"

// The order is that of the Spark operator's buildSparkSubmitArgs.
var applicationCases = []readCase{
	{
		name: "fields beat sparkConf", text: "kind: SparkApplication\nspec:\n  type: Scala\n  executor:\n    memory: 2g\n    env: [{name: A, value: b}]\n" +
			"  driver: {coreLimit: 1200m}\n  sparkConf: {spark.executor.memory: 1g}\n  memoryOverheadFactor: '0.2'",
		want: onKubernetes + " | " + language + "java | spark.kubernetes.memoryOverheadFactor=0.2 | " + executorMemory + "1g | " +
			"spark.kubernetes.driver.limit.cores=1200m | " + executorMemory + "2g | spark.executorEnv.A=b",
		lines: []int{1, 1, 3, 9, 8, 7, 5, 6},
	},
	{name: "a scheduled one", text: "kind: ScheduledSparkApplication\nspec: {template: {executor: {memory: 2g}}}", want: onKubernetes + " | " + executorMemory + "2g"},
	{name: "a field that is not read", text: "kind: SparkApplication\nspec: {driver: {template: {}}}", want: onKubernetes, note: "the driver's template"},
	{name: "one of two", text: twoJobs, options: settings.Options{Container: "b"}, want: onKubernetes + " | " + executorMemory + "2g"},
	{name: "two", text: twoJobs, err: "choose one by its name with --container"},
	{name: "a mistyped field", text: "kind: SparkApplication\nspec: {executor: {memroy: 2g}}", err: "did you mean memory?"},
	{name: "a mistyped role", text: "kind: SparkApplication\nspec: {executors: {memory: 2g}}", err: "did you mean executor?"},
	{name: "a mistyped type", text: "kind: SparkApplication\nspec: {type: Scala.}", err: `spark.yaml:2: type: "Scala." is not one of Java, Scala`},
	{name: "named beside a pod", text: twoJobs + "\n---\n" + javaPod, options: settings.Options{Container: "b"}, want: onKubernetes + " | " + executorMemory + "2g"},
	{name: "no spec", text: "kind: SparkApplication", err: "needs a spec"},
	{name: "a map for a size", text: "kind: SparkApplication\nspec: {executor: {memory: {limit: 1g}}}", err: "spark.yaml:2: spark.executor.memory must be one plain value"},
}

const twoJobs = "kind: List\nitems:\n- {kind: SparkApplication, metadata: {name: a}, spec: {}}\n" +
	"- {kind: SparkApplication, metadata: {name: b}, spec: {executor: {memory: 2g}}}"

func TestSparkApplication(t *testing.T) {
	runCases(t, "spark.yaml", spark.ApplicationFormat, applicationCases)
}

const javaPod = "kind: Pod\nspec:\n  containers: [{name: app, command: [java, -Xmx1g]}]\n"

// The first release read these, and knew neither applications nor sidecars.
func TestAPodsOwnContainerComesFirst(t *testing.T) {
	runCases(t, "pod.yaml", kubernetes.Format, []readCase{
		{name: "beside an application", text: twoJobs + "\n---\n" + javaPod, want: "-Xmx1g", note: "not the Spark application"},
		{name: "beside a sidecar", text: javaPod + "  initContainers: [{name: jmx, restartPolicy: Always, command: [java, -Xmx9m]}]", want: "-Xmx1g", note: `"app"`},
		{name: "with no sign of Java", text: "kind: Pod\nspec: {containers: [{name: app}], initContainers: [{name: proxy, restartPolicy: Always}]}", note: `"app"`},
	})
}

func TestSparksKeysCountInAFileWithTheNameOfVariables(t *testing.T) {
	runCases(t, "spark.env", properties.Format, []readCase{{text: executorMemory + "2g", want: executorMemory + "2g"}})
}

func FuzzSparkSubmit(f *testing.F)      { fuzzReader(f, "job.sh") }
func FuzzSparkApplication(f *testing.F) { fuzzReader(f, "spark.yaml") }
