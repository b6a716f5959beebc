export CGO_ENABLED = 0
# Property tests are seeded, and leave no files behind.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE = 1

TOOLS := .cache/tools
TEMPL := github.com/a-h/templ/cmd/templ@v0.3.1118
SQLC := github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
TSC := npx --yes --package typescript@5.9.3 tsc
NPM_FIXTURES := $(patsubst %/package.json,%/node_modules,$(shell find . -name node_modules -prune -o -path "*/testdata/*package.json" -print))

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: run run-needs build install dist timings fuzz soak test test-race test-containers test-kube test-kubelet interop test-vendors test-knowledge test-apps test-reach bench bench-actions bench-manuals bench-jobs load lint generate check-generated

# Installs what is missing while it builds, and serves the demo on port 3001.
run:
	@$(MAKE) --no-print-directory -j 2 run-needs build
	@exec bin/openbot serve --demo

run-needs:
	@.ci/install run

build:
	@.ci/build "$(VERSION)"

# Installs the two binaries and what they need of the system. With DESTDIR, for a package, it installs them alone.
install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/openbot bin/openbot-computer "$(DESTDIR)$(PREFIX)/bin/"
	@[ -n "$(DESTDIR)" ] || .ci/install run
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) from= ;; *) from="$(PREFIX)/bin/" ;; esac; echo "Installed. Start it with: $${from}openbot serve --demo"

# Builds release archives and SHA256SUMS in bin/dist, for Linux and macOS on amd64 and arm64, or for PLATFORMS.
dist:
	@GOFLAGS="$${GOFLAGS--trimpath}" .ci/dist "$(VERSION)" $(PLATFORMS)

test:
	@.ci/install test
	@$(MAKE) --no-print-directory $(NPM_FIXTURES)
	go test -p 2 -timeout 30m ./...

# Runs the packages in which goroutines share state under the race detector, which needs a C compiler.
RACE := ./db ./gateway ./gateway/audit ./gateway/egress ./gateway/ops/replicas \
	./gateway/coworkers/channels ./gateway/coworkers/turns
test-race:
	@.ci/install test
	CGO_ENABLED=1 go test -race -p 2 -timeout 15m $(ARGS) $(RACE)

# Runs each fuzz target for FUZZTIME. Their seeds are part of `make test`.
FUZZTIME ?= 1m
fuzz:
	for package in $$(dirname $$(git ls-files '*/fuzz_test.go')); do go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 10x ./$$package || exit 1; done

# Has two replicas place orders through 208 random faults. ARGS takes -seed and -faults.
soak:
	@.ci/install test
	go test -tags soak -count=1 -timeout 90m -v -run TestSoak ./cmd/openbot/e2e $(ARGS)

# Builds the image and runs the drivers' suite on a real container engine.
test-containers:
	.ci/containers $(ARGS)

# Runs the same suite, and the Helm chart, on a real Kubernetes control plane with a stand-in for the kubelet.
test-kube:
	@.ci/install test
	.ci/kube $(ARGS)

# The same with a real kubelet and the image. It needs root, and is not part of .ci/run.
test-kubelet:
	@.ci/install test
	.ci/kube --kubelet $(ARGS)

# Tests search by meaning on PostgreSQL with pgvector, and measures recall with a real embedding model.
test-knowledge:
	@.ci/install test
	.ci/knowledge $(ARGS)

# Installs real applications, does office jobs in them through the public tools, and prints the table.
test-apps: build
	.ci/apps $(ARGS)

# Puts Slack, Teams and mail through one journey, and prints the table.
test-reach:
	.ci/reach $(ARGS)

# Installs five agent frameworks, puts each through the same journey, and prints the table.
interop:
	.ci/interop $(ARGS)

# Tests against programs that others wrote, such as scim2-tester.
test-vendors:
	.ci/vendors $(ARGS)

bench: bench-actions bench-manuals bench-jobs

# Times the browser tools beside Playwright MCP.
bench-actions: build cmd/bench/peer/node_modules
	@.ci/install test
	go run ./cmd/bench $(ARGS)

# The same on pages that others wrote: manuals from Debian's packages.
bench-manuals: build cmd/bench/peer/node_modules
	@.ci/install test
	.ci/manuals $(ARGS)

# Does office jobs beside Playwright MCP and agent-browser, and counts tokens, model calls and time.
bench-jobs: build cmd/bench/peer/node_modules
	.ci/apps -tags apps,bench -run Bench $(JOBS)

# Times every page, route, tool and command at the usual size and at ten times that.
timings:
	@.ci/install test
	@$(MAKE) --no-print-directory $(NPM_FIXTURES)
	go test ./cmd/openbot/e2e -run '^$$' -bench Everything -benchtime 1x -timeout 60m $(ARGS)

# Streams from 512 turns to 2,048 viewers, opens 50 browsers, and times single tokens.
load: build
	@.ci/install test
	go run ./cmd/bench/load $(ARGS)

lint: $(TOOLS)/golangci-lint
	go vet ./...
	$(TOOLS)/golangci-lint run
	for project in $$(git ls-files '*tsconfig.json'); do $(TSC) -p $$project || exit 1; done

generate: $(TOOLS)/templ $(TOOLS)/sqlc
	$(TOOLS)/sqlc generate
	$(TOOLS)/templ generate -log-level warn
	go run ./cmd/openbot settings > .env.example
	go run ./cmd/openapi > docs/openapi.yaml
	go test ./gateway/policy -count 1 -run TestTheManualHasTheTableOfFields -rewrite

check-generated: generate
	@test -z "$$(git status --porcelain db '*_templ.go' .env.example docs/openapi.yaml | tee /dev/stderr)" || { echo "Generated code is out of date: run make generate and commit."; exit 1; }

%/node_modules: %/package.json
	npm install --prefix $* --ignore-scripts --no-package-lock --no-audit --no-fund
	@touch $@

$(TOOLS)/templ: Makefile
	GOBIN="$(CURDIR)/$(TOOLS)" go install $(TEMPL)

$(TOOLS)/sqlc: Makefile
	GOBIN="$(CURDIR)/$(TOOLS)" go install $(SQLC)

$(TOOLS)/golangci-lint: Makefile
	GOBIN="$(CURDIR)/$(TOOLS)" go install $(LINT)
