package size

import (
	"cmp"

	"oomlab/harness/internal/jvm"
	"oomlab/harness/internal/launch"
)

// The defaults of Paketo's memory calculator, from the packages calc and helper of paketo-buildpacks/libjvm.
const (
	paketoDirect        = 10 * jvm.MiB
	paketoCodeCache     = 240 * jvm.MiB
	paketoStack         = jvm.MiB
	paketoThreads       = 250
	paketoClassOverhead = 14_000_000
)

// paketo is what that calculator keeps outside the heap. The heap gets all the rest.
type paketo struct{ direct, metaspace, codeCache, stack int64 }

// newPaketo keeps the sizes that the user's options give, as the calculator does. It guesses
// what the classes will take from the number of them in the jars: here that is the measured metaspace.
func newPaketo(options []string, classes int64) paketo {
	size := func(flag string) int64 { return jvm.Number(options, flag) }
	return paketo{
		direct:    cmp.Or(size("MaxDirectMemorySize"), paketoDirect),
		metaspace: cmp.Or(size("MaxMetaspaceSize"), paketoClassOverhead+classes),
		codeCache: cmp.Or(size("ReservedCodeCacheSize"), paketoCodeCache),
		stack:     cmp.Or(size("ThreadStackSize")*jvm.KiB, paketoStack),
	}
}

func (f paketo) reserves() int64 { return f.direct + f.metaspace + f.codeCache + paketoThreads*f.stack }

func (f paketo) in(container int64) Point {
	return Point{container, (container - f.reserves()) / jvm.MiB * jvm.MiB, f.direct}
}

// settings are the calculator's flags, but for the heap and the direct cap.
func (f paketo) settings() []launch.Setting {
	return []launch.Setting{
		sizeSetting("MaxMetaspaceSize", f.metaspace/jvm.KiB*jvm.KiB),
		sizeSetting("ReservedCodeCacheSize", f.codeCache),
		sizeSetting("Xss", f.stack),
	}
}

// threeQuarters is the common advice -XX:MaxRAMPercentage=75. It leaves the direct cap as it is.
func threeQuarters(today Point) Point {
	today.Heap = today.Container / 4 * 3 / jvm.MiB * jvm.MiB
	return today
}
