package framework

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/settings"
)

var spark = Framework{
	Name:     "spark",
	Prefixes: []string{"spark."},
	Weak:     slices.Concat(driver.Prefixes, []string{"spark.master", "spark.submit.", "spark.kubernetes.executor."}),
	Engine:   "spark",
	Roles:    []Role{executor, driver},
	Running:  runningOnSpark,
	Launch:   launchSpark,
	Keys: Keys{
		Types: map[string]*valueType{
			"spark.executor.cores":                     integer,
			"spark.executor.defaultJavaOptions":        javaOptions,
			"spark.executor.extraJavaOptions":          javaOptions,
			"spark.executor.memory":                    sparkMiB,
			"spark.executor.memoryOverhead":            sparkMiB,
			"spark.executor.memoryOverheadFactor":      decimal,
			"spark.executor.minMemoryOverhead":         sparkMiB,
			"spark.executor.pyspark.memory":            sparkMiB,
			"spark.memory.offHeap.enabled":             boolean,
			"spark.memory.offHeap.size":                sparkBytes,
			"spark.yarn.executor.memoryOverhead":       sparkMiB, // old, but the new key wins in any order
			"spark.yarn.isPython":                      boolean,
			"spark.kubernetes.memoryOverheadFactor":    decimal,
			"spark.yarn.executor.memoryOverheadFactor": decimal, // EMR's own

			"spark.driver.cores":                integer,
			"spark.driver.defaultJavaOptions":   javaOptions,
			"spark.driver.extraJavaOptions":     javaOptions,
			"spark.driver.memory":               sparkMiB,
			"spark.driver.memoryOverhead":       sparkMiB,
			"spark.driver.memoryOverheadFactor": decimal,
			"spark.driver.minMemoryOverhead":    sparkMiB,
			"spark.yarn.driver.memoryOverhead":  sparkMiB,

			"spark.master":                          anyText,
			"spark.submit.deployMode":               oneOf("client", "cluster"),
			"spark.kubernetes.driver.limit.cores":   cpuQuantity,
			"spark.kubernetes.executor.limit.cores": cpuQuantity,
			"spark.kubernetes.resource.type":        oneOf("java", "python", "r"),

			"spark.operator.driver.memoryLimit":   podLimit,
			"spark.operator.executor.memoryLimit": podLimit,
		},
		VariablePrefixes: []string{"spark.executorEnv.", "spark.kubernetes.driverEnv.", "spark.yarn.appMasterEnv."},
	},
}

var (
	executor = Role{"executor", "an executor", []string{"spark.executor", "spark.yarn.executor.", "spark.kubernetes.executor.", "spark.memory.offHeap."}}
	driver   = Role{"driver", "the driver", []string{"spark.driver.", "spark.yarn.driver.", "spark.yarn.appMasterEnv.", "spark.kubernetes.driver"}}
)

// OnlyDriverReads reports whether a key is for Spark's driver alone.
func OnlyDriverReads(key string) bool { return driver.Reads(key) }

// cpuQuantity is a number of CPUs as Kubernetes writes it: 2, 0.5 or 500m.
var cpuQuantity = &valueType{canonical: func(value string) (string, error) {
	number, inThousandths := strings.CutSuffix(value, "m")
	n, err := parseFloat(number)
	if err != nil || n < 0 {
		return "", fmt.Errorf("%s is not a number of CPUs, such as 2 or 500m", settings.Quote(value))
	}
	if inThousandths {
		n /= 1000
	}
	return strconv.FormatFloat(n, 'f', -1, 64), nil
}}

// Spark's sizes differ in the unit of a bare number.
var (
	sparkMiB = &valueType{takesUnit: true, sizesLaunch: true, canonical: func(value string) (string, error) {
		n, err := parseSparkSize(value, jvm.MiB)
		return strconv.FormatInt(n/jvm.MiB, 10) + "m", err
	}}
	// podLimit is the Spark operator's, which takes 8Gi as well as 8g.
	podLimit = &valueType{takesUnit: true, sizesLaunch: true, canonical: func(value string) (string, error) {
		n, err := settings.ParseMemory(value)
		return jvm.FormatSize(n), err
	}}
	sparkBytes = &valueType{takesUnit: true, sizesLaunch: true, canonical: func(value string) (string, error) {
		n, err := parseSparkSize(value, 1)
		return jvm.FormatSize(n), err
	}}
)

var sparkSize = regexp.MustCompile(`^(\d+)(b|[kmgt]b?)?$`)

func parseSparkSize(text string, unit int64) (int64, error) {
	m := sparkSize.FindStringSubmatch(strings.ToLower(text))
	if m != nil {
		if m[2] != "" {
			unit = 1
		}
		n, err := jvm.ParseSize(m[1] + strings.TrimSuffix(m[2], "b"))
		if err == nil && n <= settings.MostMemory/unit {
			return n * unit, nil
		}
	}
	return 0, fmt.Errorf("%s is not a size that Spark reads: write a whole number with k, m, g or t, such as 1536m", settings.Quote(text))
}

func isLocal(c *Conf) bool {
	master := c.Values["spark.master"].Text
	return master == "local" || strings.HasPrefix(master, "local[")
}

func runningOnSpark(c *Conf) []Role {
	switch {
	case isLocal(c):
		return []Role{driver}
	case hasKey(c.Values, driver.Prefixes...) && !hasKey(c.Values, executor.Prefixes...):
		return []Role{driver, executor}
	}
	return []Role{executor, driver}
}

// sparkJVM is an executor or the driver. Their keys differ only in the role's name.
type sparkJVM struct {
	*Conf
	role     string
	platform Platform
}

func (s sparkJVM) key(name string) string { return "spark." + s.role + "." + name }

// launchSpark follows Spark 3.
func launchSpark(c *Conf, o Options) (Task, error) {
	if err := checkSpark(c, o.Task); err != nil {
		return Task{}, err
	}
	s := sparkJVM{Conf: c, role: o.Task}
	s.platform = s.choosePlatform()
	key := optionsKey{name: s.key("extraJavaOptions"), before: c.Values[s.key("defaultJavaOptions")].Options()}
	key.own = c.Values[key.name].Options()
	memory := c.valueOr(s.key("memory"), "1g")
	heap := memory.Quantity().Bytes

	t, _ := launchPlain(c, o) // which is what a JVM without a container comes to
	t.Written, t.Cores, t.OptionsInVariables = key.written(), c.Values[s.key("cores")], false
	t.LeastHeap = leastSparkHeap
	derived := derivedHeap(heap/jvm.MiB, memory.Origin, "from "+s.key("memory"))
	t.Options = slices.Concat(derived, t.Written, c.Options)
	if s.platform == Kubernetes && s.role == executor.Name { // the image's entrypoint.sh
		t.Options = slices.Concat(t.Written, fixedHeap(derived[0], c.Options), c.Options)
	}
	if prefix := s.variablePrefix(); prefix != "" {
		t.Variables = c.variablesUnder(prefix)
		t.WriteVariable = func(name, value string) string { return c.Line(prefix+name, value) }
	}
	request := s.setContainer(&t, part{"heap", heap, memory})
	limit := c.Values["spark.operator."+s.role+".memoryLimit"]
	if limit.Order > c.Memory.Order && s.platform == Kubernetes {
		t.Size, t.SizeIsSum, request = limit.Quantity(), false, Quantity{}
	}

	writePlain := t.Write
	t.Write = func(e Edit) []string {
		var lines []string
		newHeap := heap
		if o, ok := Last(e.Options, jvm.MaxHeap); ok {
			newHeap = o.Quantity().Bytes
			lines = append(lines, c.Line(s.key("memory"), fmt.Sprintf("%dm", newHeap/jvm.MiB)))
		}
		if e.AsSet && e.Container == 0 && newHeap != heap && newHeap+t.Reserved < request.Bytes { // --set leaves the container as it is
			e.Container = request.Bytes
		}
		switch {
		case limit.IsSet() && e.Container > 0:
			lines = append(lines, c.Line(limit.Key, fmt.Sprintf("%dm", mebibytesUp(e.Container))))
		case !t.SizeIsSum:
			lines = append(lines, writePlain(Edit{Container: e.Container})...)
		case e.Container > 0:
			lines = append(lines, c.Line(s.key("memoryOverhead"), fmt.Sprintf("%dm", mebibytesUp(max(e.Container-newHeap-t.Reserved, 0)))))
		}
		if slices.ContainsFunc(e.Options, func(o Option) bool { return !isHeap(o) }) {
			lines = append(lines, key.line(c, slices.DeleteFunc(slices.Concat(c.Options, e.Options), isHeap)))
		}
		return lines
	}
	return t, nil
}

// leastSparkHeap is what Spark's UnifiedMemoryManager insists on.
const leastSparkHeap = 450 * jvm.MiB

// checkSpark refuses what Spark does. A fault in either role stops the whole application.
func checkSpark(c *Conf, role string) error {
	for _, name := range []string{executor.Name, driver.Name} {
		s := sparkJVM{Conf: c, role: name}
		for _, o := range slices.Concat(c.Values[s.key("defaultJavaOptions")].Options(), c.Values[s.key("extraJavaOptions")].Options()) {
			if strings.Contains(o.Text, "-Xmx") {
				return o.Origin.Errorf("Spark refuses %s: set %s instead", o, s.key("memory"))
			}
			if strings.Contains(o.Text, "-Dspark") && name == executor.Name && o.Key == s.key("extraJavaOptions") {
				return o.Origin.Errorf("Spark refuses %s in %s: give it as a setting of its own", o.Flag().Name, o.Key)
			}
		}
		memory := c.Values[s.key("memory")]
		if memory.IsSet() && memory.Quantity().Bytes < leastSparkHeap {
			return memory.Origin.Errorf("Spark refuses a %s of %s: it must be at least 450m", memory.Key, memory.Text)
		}
	}
	offHeap := c.Values["spark.memory.offHeap.enabled"]
	switch {
	case offHeap.Text == "true" && c.Values["spark.memory.offHeap.size"].Quantity().Bytes == 0:
		return offHeap.Origin.Errorf("Spark refuses %s unless spark.memory.offHeap.size is above 0", offHeap.Key)
	case role == driver.Name:
		return c.DriverFault
	case isLocal(c):
		return c.Values["spark.master"].Origin.Errorf("a local master runs no executor: everything runs in the driver (--task driver)")
	}
	return nil
}

// choosePlatform gives Direct where Spark asks for no container.
func (s sparkJVM) choosePlatform() Platform {
	master, mode := s.Values["spark.master"], s.Values["spark.submit.deployMode"]
	platform := YARN
	switch {
	case isLocal(s.Conf):
		if memory := s.Values["spark.executor.memory"]; !s.Values[s.key("memory")].IsSet() {
			s.Ignore(memory, "a local master runs everything in the driver", s.Line(s.key("memory"), memory.Text))
		}
		return Direct
	case strings.HasPrefix(master.Text, "spark:"), strings.HasPrefix(master.Text, "local-cluster"):
		s.Assume(master.Origin, "no container: a standalone worker sets only the heap")
		return Direct
	case strings.HasPrefix(master.Text, "k8s:"):
		platform = Kubernetes
	case strings.HasPrefix(master.Text, "yarn"):
	case s.hasPodKeys():
		platform = Kubernetes
		s.Assume(settings.Origin{}, "Spark on Kubernetes, from the keys (spark.master)")
	default:
		s.Assume(settings.Origin{}, "Spark on YARN (spark.master)")
	}
	switch {
	case s.role == executor.Name, mode.Text == "cluster", master.Text == "yarn-cluster":
	case mode.IsSet(), master.Text == "yarn-client", master.IsSet() && master.Format.Session: // a whole command line means Spark's default
		s.Assume(cmp.Or(mode, master).Origin, "no container: in client mode, the driver runs where it is submitted")
		return Direct
	default:
		s.Assume(settings.Origin{}, "cluster mode, in which the driver has a container (spark.submit.deployMode)")
	}
	return platform
}

// hasPodKeys leaves out the key in which a reader gives the job's language on any platform.
func (s sparkJVM) hasPodKeys() bool {
	return hasKey(s.Unknown, "spark.kubernetes.") || hasKey(s.Values, "spark.kubernetes.driver", "spark.kubernetes.executor", "spark.kubernetes.memory")
}

func (s sparkJVM) variablePrefix() string {
	if s.role == executor.Name {
		return "spark.executorEnv."
	}
	return map[Platform]string{YARN: "spark.yarn.appMasterEnv.", Kubernetes: "spark.kubernetes.driverEnv."}[s.platform]
}

// setContainer returns the size that Spark asks for, if any.
func (s sparkJVM) setContainer(t *Task, heap part) Quantity {
	if s.platform == Direct {
		return Quantity{}
	}
	language := s.language()
	overhead := s.overhead(heap.bytes, language)
	var offHeap, python part
	if s.role == executor.Name {
		offHeap = sparkOffHeap(s.Conf)
	}
	if size := s.Values[s.key("pyspark.memory")]; language == "python" {
		python = part{"Python", size.Quantity().Bytes, size}
	}
	request := s.sum(heap, overhead, offHeap, python)
	t.SizeIsSum, t.Overhead, t.Reserved = true, overhead.bytes, offHeap.bytes+python.bytes
	if s.platform == YARN {
		onYARN(s.Conf, t, request)
	} else {
		t.Platform, t.Size, t.CPULimit = Kubernetes, request, s.Values["spark.kubernetes."+s.role+".limit.cores"].Number()
	}
	return request
}

func isHeap(o Option) bool { return o.Flag().Name == jvm.MaxHeap }

// part is one of the sizes that add up to a container.
type part struct {
	name  string
	bytes int64 // whole MiB
	from  Value
}

// sum adds the parts up, unless "memory" comes after all of them.
func (c *Conf) sum(parts ...part) Quantity {
	size := Quantity{Set: true, Origin: settings.Default}
	var terms []string
	latest := 0
	for _, p := range parts {
		size.Bytes += p.bytes
		latest = max(latest, p.from.Order)
		if p.bytes > 0 {
			terms = append(terms, fmt.Sprintf("%d %s", p.bytes/jvm.MiB, p.name))
		}
		if p.from.IsSet() && size.Origin == settings.Default {
			size.Origin = p.from.Origin
		}
	}
	if c.Memory.Order > latest {
		return c.Memory.Quantity()
	}
	size.How = strings.Join(terms, " + ") + " MiB"
	return size
}

func (s sparkJVM) overhead(heap int64, language string) part {
	key, oldKey := s.key("memoryOverhead"), "spark.yarn."+s.role+".memoryOverhead"
	overhead, old := s.first(key, oldKey), s.Values[oldKey]
	if old.Order > overhead.Order && old.Text != overhead.Text {
		s.Ignore(old, key+" at "+overhead.Origin.String()+" wins in any order", s.SizeLine(key, old.Quantity().Bytes))
	}
	if overhead.IsSet() {
		return part{"overhead", overhead.Quantity().Bytes, overhead}
	}
	least := s.valueOr(s.key("minMemoryOverhead"), "384m").Quantity().Bytes
	factor := s.overheadFactor(language)
	return part{"overhead", max(least, int64(float64(heap/jvm.MiB)*factor.Number())*jvm.MiB), factor}
}

// overheadFactor falls back on the key and the default of the platform.
func (s sparkJVM) overheadFactor(language string) Value {
	const podKey = "spark.kubernetes.memoryOverheadFactor"
	own, emr := s.Values[s.key("memoryOverheadFactor")], s.Values["spark.yarn."+s.role+".memoryOverheadFactor"]
	switch {
	case own.IsSet():
		return own
	case s.platform == Kubernetes && (language == "python" || language == "r"):
		return s.valueOr(podKey, "0.4")
	case s.platform == Kubernetes:
		return s.valueOr(podKey, "0.1")
	case emr.IsSet():
		s.Assume(emr.Origin, "EMR's Spark, since %s is set; Apache's does not read it", emr.Key)
		return emr
	}
	return Value{Text: "0.1"}
}

func sparkOffHeap(c *Conf) part {
	const enabled = "spark.memory.offHeap.enabled"
	size := c.Values["spark.memory.offHeap.size"]
	if c.Values[enabled].Text == "true" {
		return part{"off-heap", size.Quantity().Bytes / jvm.MiB * jvm.MiB, size}
	}
	if size.Quantity().Bytes > 0 {
		c.Ignore(size, "off-heap memory is not enabled", c.Line(enabled, "true"))
	}
	return part{}
}

// language is java, python or r. It shows only at submission, so a setting for Python is taken as the sign.
func (s sparkJVM) language() string {
	given, isPython := s.Values["spark.kubernetes.resource.type"], s.Values["spark.yarn.isPython"]
	sign := s.Values["spark.executor.pyspark.memory"]
	if s.platform == Kubernetes {
		sign = cmp.Or(sign, s.Unknown["spark.pyspark.python"], s.Unknown["spark.submit.pyFiles"])
	}
	switch {
	case given.IsSet():
		return given.Text
	case isPython.Text == "true":
		return "python"
	case sign.IsSet() && !isPython.IsSet():
		s.Assume(sign.Origin, "a Python job, since %s is set", sign.Key)
		return "python"
	case s.platform == Kubernetes:
		s.Assume(settings.Origin{}, "a Java or Scala job; Python and R get a larger overhead (spark.kubernetes.resource.type)")
	}
	return "java"
}
