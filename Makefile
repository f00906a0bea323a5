COLLECTOR_VERSION := v0.166.0
GOLANGCI_LINT ?= golangci-lint

# The race detector needs a C compiler.
RACE := $(shell command -v "$$(go env CC)" >/dev/null && echo -race)

KUBERNETES ?= bin/kubernetes
PEERS ?= bin/peers

.PHONY: build test test-portable e2e e2e-kubernetes soak release-test otelcol eval lab fleet bench lint cross-compile generate check-generated

build: ## bin/foreshock
	go build -o bin/foreshock ./cmd/foreshock

test: ## needs only Go
	go test $(RACE) ./...
	go test -C tools $(RACE) -count=1 ./... # never cached, since some read the other module

# Arm runs the plain Go kernels, as does any processor under the purego tag.
test-portable: ## needs qemu-user
	go test -tags purego ./internal/kernel ./detectors/...
	GOARCH=arm64 go test -exec qemu-aarch64 ./internal/kernel ./detectors/...

# One package at a time, since real JVMs are timed against the wall clock.
e2e: build otelcol ## needs a JDK
	go test -C tools -tags e2e -count=1 -p 1 -parallel 8 -timeout 20m ./e2e ./lab
	go test -tags e2e -count=1 -p 1 -parallel 8 ./receiver/foreshockjvmreceiver

e2e-kubernetes: build $(KUBERNETES)/bin/kube-apiserver ## needs Prometheus, and micromamba once
	PATH=$(abspath $(KUBERNETES))/bin:$$PATH go test -C tools -tags e2e,kubernetes -count=1 -run Kubernetes ./e2e

$(KUBERNETES)/bin/kube-apiserver:
	micromamba create -y -q -p $(abspath $(KUBERNETES)) -c conda-forge kubernetes-server etcd

soak: build otelcol ## the long forms of the tests of kills, failover, limits and churn; needs 8 GiB
	FORESHOCK_SOAK=1 go test -count=1 -v -timeout 30m -run 'LevelsOff|TenTimes' ./internal/pipeline
	FORESHOCK_SOAK=1 go test -C tools -tags e2e -count=1 -v -timeout 60m -run 'Kills|ThreeScorers|PastALimit' ./e2e

release-test: ## needs git and goreleaser
	go test -C tools -tags e2e,release -count=1 -timeout 40m -run TestRelease ./e2e

otelcol: bin/builder-$(COLLECTOR_VERSION)/builder ## bin/otelcol/foreshock-otelcol
	$< --config otelcol-config/manifest.yaml

bin/builder-$(COLLECTOR_VERSION)/builder:
	GOBIN=$(abspath $(@D)) go install go.opentelemetry.io/collector/cmd/builder@$(COLLECTOR_VERSION)

eval: build ## detection quality on the labelled recordings in DATA
	bin/foreshock eval $(or $(DATA),$(error name the recordings with DATA=DIR; make lab records some))

lab: ## records labelled runs of real JVMs; flags go in LAB, see docs/lab.md
	go build -C tools -o ../bin/lab ./lab
	bin/lab $(LAB)

fleet: ## detection quality on a simulated fleet; flags go in FLEET, see docs/fleet.md
	go build -C tools -o ../bin/fleet ./lab/fleet
	bin/fleet $(FLEET)

bench: build $(PEERS)/bin/python ## needs micromamba, once
	go build -C tools -o ../bin/bench ./bench
	bin/bench -python $(PEERS)/bin/python -only '$(ONLY)'

$(PEERS)/bin/python:
	micromamba create -y -q -p $(abspath $(PEERS)) -c conda-forge python=3.12 onnx onnxruntime pytorch-cpu scikit-learn

lint:
	go vet -tags e2e,kubernetes,release ./...
	go vet -C tools -tags e2e,kubernetes,release ./...
	$(GOLANGCI_LINT) run
	cd tools && $(GOLANGCI_LINT) run

# The JVM receiver reads other processes the Unix way, so Windows goes without it and the binary.
cross-compile:
	GOOS=darwin GOARCH=arm64 go build ./...
	GOOS=windows GOARCH=amd64 go build ./connector/... ./processor/... ./exporter/... ./receiver/foreshockpromqlreceiver/...

generate:
	go generate -C tools ./...

check-generated: generate
	go mod tidy -diff
	go mod tidy -C tools -diff
	git diff --exit-code -- '*_gen.go' '*_gen.s' '*/generated_*' '*.md' examples/grafana
