COLLECTOR_VERSION := v0.166.0
GOLANGCI_LINT ?= golangci-lint

# The race detector needs a C compiler.
RACE := $(shell command -v "$$(go env CC)" >/dev/null && echo -race)

.PHONY: build test e2e otelcol eval lint generate check-generated

build: ## bin/foreshock
	go build -o bin/foreshock ./cmd/foreshock

test: ## needs only Go
	go test $(RACE) ./...

# One package at a time, since real JVMs are timed against the wall clock.
e2e: build otelcol ## needs a JDK
	go test -tags e2e -count=1 -p 1 -timeout 20m ./e2e/... ./receiver/foreshockjvmreceiver

otelcol: bin/builder-$(COLLECTOR_VERSION)/builder ## bin/otelcol/foreshock-otelcol
	$< --config otelcol-config/manifest.yaml

bin/builder-$(COLLECTOR_VERSION)/builder:
	GOBIN=$(abspath $(@D)) go install go.opentelemetry.io/collector/cmd/builder@$(COLLECTOR_VERSION)

eval: build ## detection quality on the labelled recordings in DATA
	bin/foreshock eval $(or $(DATA),$(error name the recordings with DATA=DIR; make lab records some))

lint:
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run

generate:
	go generate ./...

check-generated: generate
	go mod tidy -diff
	git diff --exit-code -- '*_gen.go' docs
