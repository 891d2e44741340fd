package jvm

// ZGC has had generations as an option since JDK 21, by default since 23, and always since 24.
const (
	generationsByDefault = 23
	generationsAlways    = 24
)

// ZGCHasGenerations tells the newer ZGC from the one that maps its heap at three addresses.
func ZGCHasGenerations(version string, options []string) bool {
	major := Major(version)
	flag := Effective(options)["ZGenerational"]
	return major >= generationsAlways || flag == "true" || flag == "" && major >= generationsByDefault
}
