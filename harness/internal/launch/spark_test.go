package launch

import (
	"strings"
	"testing"
)

const (
	executorMemory = "spark.executor.memory="
	executorOpts   = "spark.executor.extraJavaOptions="
	overheadMB     = "spark.executor.memoryOverhead="
	emrFactor      = "spark.yarn.executor.memoryOverheadFactor="
	podFactor      = "spark.kubernetes.memoryOverheadFactor="
	offHeapSize    = "spark.memory.offHeap.size="
	offHeapOn      = "spark.memory.offHeap.enabled=true"
)

func TestSparkOnYARN(t *testing.T) {
	conf := func(pairs ...string) input { return files(properties(pairs...)) }
	checkRules(t, []rule{
		{"nothing set", conf("spark.master=yarn"), "1408 1024 -", "-Xmx1024m"},
		{"the least overhead", conf(executorMemory + "2g"), "2432 2048 -", "-Xmx2048m"},
		{"a tenth, truncated", conf(executorMemory + "8G"), "9011 8192 -", "-Xmx8192m"},
		{"own factor", conf(executorMemory+"4g", "spark.executor.memoryOverheadFactor=0.4"), "5734 4096 -", "-Xmx4096m"},
		{"EMR's factor", conf(executorMemory+"4743M", emrFactor+"0.1875"), "5632 4743 -", "-Xmx4743m"},
		{"the factor for Kubernetes is not YARN's", conf(executorMemory+"4g", "spark.master=yarn", podFactor+"0.4"), "4505 4096 -", "-Xmx4096m"},
		{"the general factor wins", conf(executorMemory+"4g", "spark.executor.memoryOverheadFactor=0.25", emrFactor+"0.4"), "5120 4096 -", "-Xmx4096m"},
		{"own least overhead", conf("spark.executor.minMemoryOverhead=1g"), "2048 1024 -", "-Xmx1024m"},
		{"bare numbers are MiB", conf(executorMemory+"2000", overheadMB+"100"), "2100 2000 -", "-Xmx2000m"},
		{"the old overhead key", conf("spark.yarn.executor.memoryOverhead=500"), "1524 1024 -", "-Xmx1024m"},
		{"the new one wins in any order", conf(overheadMB+"1g", "spark.yarn.executor.memoryOverhead=500"), "2048 1024 -", "-Xmx1024m"},
		{"off-heap", conf(offHeapOn, offHeapSize+"2g"), "3456 1024 -", "-Xmx1024m"},
		{"bare off-heap is bytes", conf(offHeapOn, offHeapSize+"104857600"), "1508 1024 -", "-Xmx1024m"},
		{"off-heap not enabled", conf(offHeapSize + "2g"), "1408 1024 -", "-Xmx1024m"},
		{"Python", conf("spark.executor.pyspark.memory=512m"), "1920 1024 -", "-Xmx1024m"},
		{"not Python", conf("spark.executor.pyspark.memory=512m", "spark.yarn.isPython=false"), "1408 1024 -", "-Xmx1024m"},
		{"default options first", conf(executorOpts+directCap, "spark.executor.defaultJavaOptions=-ea"), "1408 1024 256", "-Xmx1024m -ea " + directCap},
		{"the driver does not count", conf(executorMemory+"1g", "spark.driver.memory=9g", "spark.driver.extraJavaOptions="+directCap), "1408 1024 -", "-Xmx1024m"},
	})
}

// The sources are BasicDriverFeatureStep, BasicExecutorFeatureStep and the image's entrypoint.sh.
func TestSparkOnKubernetes(t *testing.T) {
	conf := func(pairs ...string) input {
		return files(properties(append(pairs, "spark.master=k8s://api", executorMemory+"4g")...))
	}
	const heap, language = "-Xms4096m -Xmx4096m", "spark.kubernetes.resource.type="
	checkRules(t, []rule{
		{"a tenth for Java", conf(), "4505 4096 -", heap},
		{"0.4 for R", conf(language + "r"), "5734 4096 -", heap},
		{"0.4 for Python, and its memory", conf("spark.executor.pyspark.memory=1g"), "6758 4096 -", heap},
		{"no memory for Python in a Java job", conf(language+"java", "spark.executor.pyspark.memory=1g"), "4505 4096 -", heap},
		{"the platform's factor", conf(language+"python", podFactor+"0.25", emrFactor+"0.2"), "5120 4096 -", heap},
		{"the role's factor wins", conf(podFactor+"0.25", "spark.executor.memoryOverheadFactor=0.5"), "6144 4096 -", heap},
		{"a key shows the platform", files(properties(executorMemory+"4g", podFactor+"0.4")), "5734 4096 -", heap},
		{"no rounding by YARN", files(site(leastMB+"4096"), conf().files[0]), "4505 4096 -", heap},
		{"the heap comes last", conf(executorOpts + "-Xms1g"), "4505 4096 -", "-Xms1g " + heap},
		{"-Xms follows a heap set by name", conf().with("Xmx=1g"), "4505 1024 -", "-Xms1g -Xmx1g"},
		{"the driver", conf(language+"python", "spark.driver.memory=2g").as(Options{Task: "driver"}), "2867 2048 -", "-Xmx2048m"},
	})
	if p := conf("spark.kubernetes.executor.limit.cores=1500m").plan(t); !p.KernelCap || p.CPUs != 1.5 {
		t.Errorf("a cap of the kernel: %v, with %g CPUs", p.KernelCap, p.CPUs)
	}
}

func TestSparksDriverAndMastersWithoutAContainer(t *testing.T) {
	conf := func(pairs ...string) input { return files(properties(append(pairs, "spark.driver.memory=8g")...)) }
	driver := Options{Task: "driver"}
	checkRules(t, []rule{
		{"only the driver's keys", conf("spark.driver.memoryOverhead=2g", "spark.driver.extraJavaOptions="+directCap), "10240 8192 256", "-Xmx8192m " + directCap},
		{"off-heap is the executor's: ResourceProfile", conf(offHeapOn, offHeapSize+"1g").as(driver), "9011 8192 -", "-Xmx8192m"},
		{"the old overhead key: SparkConf", conf("spark.yarn.driver.memoryOverhead=500"), "8692 8192 -", "-Xmx8192m"},
		{"client mode: SparkSubmitCommandBuilder", conf("spark.master=yarn", "spark.submit.deployMode=client"), "- 8192 -", "-Xmx8192m"},
		{"a local master: SparkSubmitCommandBuilder", conf("spark.master=local[*]", executorMemory+"2g"), "- 8192 -", "-Xmx8192m"},
		{"in a container of the user's", conf("spark.master=local").with("memory=10g"), "10240 8192 -", "-Xmx8192m"},
		{"standalone: CommandUtils, WorkerCommandBuilder", conf("spark.master=spark://lead:7077", executorMemory+"4g"), "- 4096 -", "-Xmx4096m"},
	})
}

// The first release did not read the driver's keys or the master.
func TestTheDriversKeysLeaveOtherLaunchesAlone(t *testing.T) {
	unset := files(properties(executorMemory+"2g", "spark.driver.memory=${X}"))
	checkRules(t, []rule{
		{"an executor", unset, "2432 2048 -", "-Xmx2048m"},
		{"Tez", files(site("hive.tez.container.size=2048", "spark.driver.memory=${X}")), "2048 1638 -", "-Xmx1638m"},
		{"MapReduce", files(site("mapreduce.reduce.memory.mb=2048", "spark.driver.memory=2g", "spark.master=yarn")), "2048 1639 -", "-Xmx1639m"},
	})
	_, err := unset.as(Options{Task: "driver"}).resolve()
	if err == nil || !strings.Contains(err.Error(), "a:2: spark.driver.memory depends on ${X}") {
		t.Errorf("the driver: %v", err)
	}
}
