package launch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLayers(t *testing.T) {
	checkRules(t, []rule{
		{"the later file wins", files(site(reduceMB+"1000"), site(reduceMB+"2000")), "2000 1600 -", "-Xmx1600m"},
		{"an empty value sets nothing", files(site(reduceMB+"1000"), site(reduceMB)), "1000 800 -", "-Xmx800m"},
		{"final binds XML", files(site("!"+reduceMB+"1000"), site(reduceMB+"2000")), "1000 800 -", "-Xmx800m"},
		{"and the old name", files(site("!"+reduceMB+"1000"), site("mapred.job.reduce.memory.mb=2000")), "1000 800 -", "-Xmx800m"},
		{"and a MapReduce job", files(site("!"+reduceMB+"1000"), hive(reduceMB+"2000")), "1000 800 -", "-Xmx800m"},
		{"but not a Hive session on Tez", files(site("!"+tezMB+"1000"), hive(tezMB+"2000")), "2000 1600 -", "-Xmx1600m"},
		{"nor --set", files(site("!" + reduceMB + "1000")).with(reduceMB + "2000"), "2000 1600 -", "-Xmx1600m"},
		{"memory after a size key", files(hive(tezMB + "1000")).with("memory=2000m"), "2000 1600 -", "-Xmx1600m"},
		{"a size key after memory", files().with("memory=2000m", tezMB+"1000"), "1000 800 -", "-Xmx800m"},
		{"memory after Spark's keys", files(executorMemory + "2g").with("memory=3g"), "3072 2048 -", "-Xmx2048m"},
		{"a reference to a later file", files(site(reduceMB+"${size}"), site("size=${base}0", "base=100")), "1000 800 -", "-Xmx800m"},
		{"expansion stops at an unknown key", files(site(reduceOpts+"-Da=${x}${y}${x}", "x=1")), "1024 820 -", "-Da=1${y}${x} -Xmx820m"},
		{"a script adds to a site's value", files(site(tezOpts+"-ea"), hive(tezMB+"1000", tezOpts+"${hiveconf:hive.tez.java.opts} -Xmx1g")), "1000 1024 -", "-ea -Xmx1g"},
	})
}

func TestFrameworkAndWhatIsAssumed(t *testing.T) {
	const keys, task, hadoop = "from the keys", "a reduce task", "Hadoop 3"
	for _, c := range []struct {
		in        input
		framework string
		assumed   []string
	}{
		{files("-Xmx1g"), "jvm", nil},
		{files(site(leastMB + "512")), "jvm", nil},
		{files(site(reduceMB + "512")), "mapreduce", []string{keys, task, hadoop}},
		{files(site("mapreduce.framework.name=yarn")), "mapreduce", []string{keys, task, hadoop}},
		{files(site(reduceMB+"512", "tez.lib.uris=x")), "mapreduce", []string{keys, task, hadoop}},
		{files(site(reduceMB+"512", executorMemory+"1g")), "spark", []string{"on YARN", keys, "an executor"}},
		{files(site(reduceMB+"512", executorMemory+"1g", tezMB+"512")), "tez", []string{keys, hadoop}},
		{files(hive(tezMB+"512", "hive.execution.engine=MR")), "mapreduce", []string{keys, task, hadoop}},
		{files(hive(tezMB + "512")).as(Options{Framework: "mapreduce", Task: "map", Hadoop: 2}), "mapreduce", nil},
	} {
		p := c.in.plan(t)
		if p.Framework != c.framework || !slices.EqualFunc(p.Assumed, c.assumed, strings.Contains) {
			t.Errorf("%q: %s assuming %q, want %s assuming %q", c.in.files, p.Framework, p.Assumed, c.framework, c.assumed)
		}
	}
}

func TestEachSizeKeepsItsOrigin(t *testing.T) {
	for _, c := range []struct {
		in   input
		want string
	}{
		{files(site("x=1", reduceMB+"2048"), site(reduceOpts+"-Xmx1g")).with("MaxDirectMemorySize=1m"), "a:2 b:1 --set"},
		{files(hive(tezOpts+directCap, tezMB+"2048")), "a:2 a:2 a:1"},
		{files(properties(executorOpts+directCap, overheadMB+"1g")), "a:2 default a:1"},
		{files(site(reduceOpts + directCap)), "default default a:1"},
		{files(pod("1Gi", "java -Xmx1g Main", "JAVA_TOOL_OPTIONS="+directCap)), "a:5 a:6 a:8"},
	} {
		p := c.in.plan(t)
		if got := fmt.Sprint(p.Container.Origin, p.MaxHeap.Origin, p.MaxDirect.Origin); got != c.want {
			t.Errorf("%q: from %s, want %s", c.in.files, got, c.want)
		}
	}
}

func TestRefusalsNameFileLineAndCause(t *testing.T) {
	const node = "yarn.nodemanager."
	doubling := []string{reduceOpts + "${a}", "a=${b}${b}${b}", "b=" + strings.Repeat("x", 400<<10)}
	for _, c := range []struct {
		in        input
		at, cause string
	}{
		{files(site("x=1", reduceMB+"1g")), "a:2", "so write 1024"},
		{files(hive(tezMB + "3g")), "a:1", "so write 3072"},
		{files(site(reduceMB + "${size}")), "a:1", "depends on ${size}"},
		{files(site(reduceMB+"${a}", "a=${b}", "b=${a}")), "a:1", "refers to itself"},
		{files(site(doubling...)), "a:1", "limit of 1 MiB"},
		{files(site(reduceOpts + "-Xmx1.5g")), "a:1", "not a JVM size"},
		{files(site(heapRatio + "0")), "a:1", "leaves no heap"},
		{files(site(tezCommand+"-XX:+UseG1GC"), hive(tezMB+"512", tezOpts+"-XX:+UseSerialGC")), "b:2", "two collectors"},
		{files(executorOpts + "-Xmx1g"), "a:1", "set spark.executor.memory"},
		{files(executorMemory + "1.5g"), "a:1", "not a size that Spark reads"},
		{files(site(node + "pmem-check-enabled=no")), "a:1", "neither true nor false"},
		{files(site(node + "vmem-pmem-ratio=0.5")), "a:1", "1 or more"},
		{files(hive(tezMB+"512", tezOpts+"-XX:+UseParallelGC -XX:+UseParallelOldGC")), "a:2", "two collectors"},              // JavaOptsChecker
		{files(site("mapreduce.reduce.resource.memory-mb=1024", "mapreduce.reduce.resource.memory=1Gi")), "a:2", "keep one"}, // TaskAttemptImpl
		{files(site("mapreduce.reduce.resource.memory-mb=4096m")), "a:1", "not a size that YARN reads"},                      // UnitsConversionUtil: m is a thousandth
		{files(executorMemory + "449m"), "a:1", "at least 450m"},                                                             // UnifiedMemoryManager
		{files("spark.driver.memory 256m"), "a:1", "at least 450m"},                                                          // UnifiedMemoryManager
		{files(executorOpts + "-Dspark.a=b"), "a:1", "Spark refuses -Dspark.a"},                                              // SparkConf
		{files(offHeapOn), "a:1", "above 0"},                                                                                 // Utils.checkOffHeapEnabled
		{files("spark.driver.extraJavaOptions -Xmx1g"), "a:1", "set spark.driver.memory"},                                    // SparkSubmitCommandBuilder
		{files(processSize + "1.5g"), "a:1", "not a size that Flink reads"},
		{files(processSize + "600m"), "a:1", "less than its parts need"},
		{files(processSize + "8g\ntaskmanager.memory.flink.size: 2g"), "a:1", "more than taskmanager.memory.jvm-overhead.max"},
		{files("taskmanager.numberOfTaskSlots: 2"), "a", "set taskmanager.memory.process.size"},
		{files("kind: SparkApplication\nspec: {type: Pyton}"), "a:2", "is not one of Java, Scala, Python, R"},
		{files("spark.master local").as(Options{Task: "executor"}), "a:1", "runs no executor"},
		{files(site(node + "sleep-delay-before-sigkill.ms=-1")), "a:1", "0 or more"},
		{files(pod("1Gi", "java Main", "JAVA_TOOL_OPTIONS=-Xmx1gb")), "a:8", "not a JVM size"},
		{files(pod("1Gi", "java $OPTS Main", "OPTS=-xmx1g")), "a:8", "write -Xmx"},
	} {
		_, err := c.in.resolve()
		if err == nil || !strings.HasPrefix(err.Error(), c.at+": ") || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("error %v, want one at %s with %q", err, c.at, c.cause)
		}
	}
}
