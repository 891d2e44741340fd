# ARGS goes to oomlab: make repro-snappy ARGS='--runtime process'
ARGS ?=
OOMLAB := bin/oomlab
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo development)
# Set for every target, so that build, lint and test share one compilation of the libraries.
export CGO_ENABLED ?= 0
export GOFLAGS += -trimpath
GO_BUILD := go build -ldflags '-s -w -X oomlab/harness/internal/cli.release=$(VERSION)'
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
# The nodes on which --runtime kubernetes can run. A release has those of its platforms.
POD_ARCHES ?= $(sort amd64 $(shell go env GOARCH 2>/dev/null))
DIST := dist
EXAMPLES := scenarios/examples
SCENARIOS := $(sort $(basename $(notdir $(wildcard scenarios/*.yaml))))
REPROS := $(addprefix repro-,$(SCENARIOS))

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
ACTIONLINT ?= go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

DIRECT_MEMORY_SWEEP := sweep snappy --case max-direct-memory --vary MaxDirectMemorySize=16m..512m

# A trial must not share its cores with another.
.NOTPARALLEL:
.PHONY: build $(REPROS) repro-all gate bench-direct-memory reference test test-short test-vm test-yarn lint lint-go lint-java soak bench dist
.PHONY: examples $(foreach name,spring kafka spark,example-$(name) image-$(name))

build:
	@command -v go >/dev/null || { echo 'go was not found: install Go 1.26 or newer' >&2; exit 3; }
	@echo 'building $(OOMLAB)' >&2
	@scripts/embed $(dir $(OOMLAB))embedded $(POD_ARCHES)
	@$(GO_BUILD) -overlay $(dir $(OOMLAB))embedded/overlay.json -o $(OOMLAB) ./harness/cmd/oomlab

$(REPROS): repro-%: build
	$(OOMLAB) run $* $(ARGS)

# A claim that fails does not keep the rest from being tested.
repro-all: build
	@worst=0; for scenario in $(SCENARIOS); do \
		$(OOMLAB) run $$scenario $(ARGS); code=$$?; \
		[ $$code -ne 130 ] || exit 130; [ $$code -le $$worst ] || worst=$$code; \
	done; exit $$worst

gate: build
	@echo '== A harmless change, which the gate must pass'
	$(OOMLAB) gate snappy --baseline scenarios/gate/baseline.hql --candidate scenarios/gate/harmless.hql $(ARGS)
	@echo; echo '== A tidy-up that loses the direct cap, which it must fail with exit code 1'
	$(OOMLAB) gate snappy --baseline scenarios/gate/baseline.hql --candidate scenarios/gate/harmful.hql $(ARGS); test $$? -eq 1

# Real programs, each built into an image. BASE=oomlab builds them with no image registry.
examples: example-spring example-kafka example-spark

image-spring image-kafka image-spark: image-%: build
	$(MAKE) -C $(EXAMPLES) $* OOMLAB=$(abspath $(OOMLAB))

example-spring: image-spring
	$(OOMLAB) diagnose $(EXAMPLES)/spring/oomlab.yaml $(ARGS)
	$(OOMLAB) size $(EXAMPLES)/spring/oomlab.yaml $(ARGS)
	$(OOMLAB) gate $(EXAMPLES)/spring/oomlab.yaml --baseline $(EXAMPLES)/spring/deployment.yaml --candidate $(EXAMPLES)/spring/sized.yaml $(ARGS)

example-kafka: image-kafka
	$(OOMLAB) size $(EXAMPLES)/kafka/oomlab.yaml $(ARGS)

# The gate must fail this change, with exit code 1.
example-spark: image-spark
	$(OOMLAB) gate $(EXAMPLES)/spark/oomlab.yaml --baseline $(EXAMPLES)/spark/spark-defaults.conf --candidate $(EXAMPLES)/spark/less-overhead.conf $(ARGS); test $$? -eq 1

bench-direct-memory: build
	$(OOMLAB) $(DIRECT_MEMORY_SWEEP) $(ARGS)

reference: build
	scripts/reference '$(DIRECT_MEMORY_SWEEP)'

# The end-to-end tests measure real JVMs, so no other package runs beside them.
test:
	go test -count=1 $(TESTFLAGS) $$(go list ./... | grep -v /e2e)
	go test -count=1 -parallel 2 -timeout 30m $(TESTFLAGS) ./harness/e2e

test-short:
	go test -short ./...

lint: lint-go lint-java

lint-go:
	@unformatted=$$(gofmt -l harness images javaload scenarios); [ -z "$$unformatted" ] || { echo "not gofmt'd: $$unformatted"; exit 1; }
	go vet -tags soak,vm ./...
	$(GOLANGCI_LINT) run
	$(ACTIONLINT) docs/examples/github-actions.yml

# The test compiles javaload/ with -Xlint:all -Werror, and the loose Java files get the same.
lint-java:
	go test -run TestJavaHasNoWarnings ./harness/internal/build
	javac -Xlint:all -Werror -d bin/classes scenarios/own/*.java harness/e2e/testdata/*.java

# On cgroup v2, in an emulated guest. For a part: make test-vm ENGINES=podman PARTS=Outcomes CASES='heap pmem'
test-vm: build
	scripts/vm/test

# The same containers under oomlab and under a real YARN. For a part: make test-yarn YARN=Agrees/smaps
test-yarn:
	CI=true go test -tags soak -count=1 -timeout 1h -v -run 'TestYARN$(YARN)' ./harness/e2e

soak:
	go test -tags soak -count=1 -timeout 12h -v -run 'TestSoak$(SOAK)' ./harness/e2e

bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 1h ./harness/e2e
	go test -run '^$$' -bench . ./harness/internal/explain

# Each binary carries the probe, so that a user's image can be run with no JDK and no Maven.
dist: build
	rm -f $(DIST)/oomlab-*-*-*.tar.gz
	scripts/embed $(DIST)/embedded probe $(sort amd64 $(notdir $(subst -,/,$(PLATFORMS))))
	@set -e; for platform in $(PLATFORMS); do \
		name=oomlab-$(VERSION)-$$platform; echo "$(DIST)/$$name.tar.gz"; \
		mkdir -p $(DIST)/$$name/completions $(DIST)/$$name/results; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(GO_BUILD) -overlay $(DIST)/embedded/overlay.json -o $(DIST)/$$name/oomlab ./harness/cmd/oomlab; \
		for shell in bash zsh fish; do $(OOMLAB) completion $$shell > $(DIST)/$$name/completions/oomlab.$$shell; done; \
		cp -R README.md docs scenarios $(DIST)/$$name; rm $(DIST)/$$name/scenarios/embed.go; \
		cp -R results/reference $(DIST)/$$name/results; \
		tar -C $(DIST) -czf $(DIST)/$$name.tar.gz $$name; rm -r $(DIST)/$$name; \
	done
	rm -r $(DIST)/embedded
	cd $(DIST) && shasum -a 256 *.tar.gz > SHA256SUMS
