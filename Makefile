VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
EXE := $(shell go env GOEXE)
BUILD := CGO_ENABLED=0 go build -trimpath

# Property tests see the same cases on every run. Set another seed to see others.
export RAPID_SEED ?= 1
PKG ?= ./...
RECALL_DATA ?= ../shared/locomo
RECALL_WITH ?= Keywords|MiniLM
TERMBENCH ?= ../shared/termbench
PEERS ?= crush,opencode,aichat,ollama
BENCHFLAGS ?= -runs 3 -seed 17

PREFIX ?= $(HOME)/.local
SHARE := $(PREFIX)/share

.PHONY: help build install uninstall run test test-integration test-live bench bench-peers bench-recall bench-memory campaign lint screenshots

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "%-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/alcove
	@$(BUILD) -ldflags '-X alcove/internal/cli.version=$(VERSION)' -o bin/alcove$(EXE) .

install: build ## Install the binary, man pages and completions under PREFIX (~/.local)
	go run ./scripts/manual bin/share
	mkdir -p "$(PREFIX)/bin" "$(SHARE)/man/man1" "$(SHARE)/bash-completion/completions" "$(SHARE)/zsh/site-functions" "$(SHARE)/fish/vendor_completions.d"
	install bin/alcove$(EXE) "$(PREFIX)/bin/"
	cp bin/share/man/*.1 "$(SHARE)/man/man1/"
	cp bin/share/completions/alcove.bash "$(SHARE)/bash-completion/completions/alcove"
	cp bin/share/completions/_alcove "$(SHARE)/zsh/site-functions/"
	cp bin/share/completions/alcove.fish "$(SHARE)/fish/vendor_completions.d/"

uninstall: ## Remove what make install put under PREFIX
	rm -f "$(PREFIX)/bin/alcove$(EXE)" "$(SHARE)"/man/man1/alcove.1 "$(SHARE)"/man/man1/alcove-*.1 "$(SHARE)/bash-completion/completions/alcove" \
		"$(SHARE)/zsh/site-functions/_alcove" "$(SHARE)/fish/vendor_completions.d/alcove.fish"

run: build ## Set up Ollama and its models, then run alcove (ARGS='ask hello')
	@$(BUILD) -o bin/launch$(EXE) ./scripts/launch
	@exec bin/launch$(EXE) bin/alcove$(EXE) "$$PWD/config.example.toml" $(ARGS)

test: ## Run the tests that need only Go (PKG=./ui/... TESTFLAGS=-race)
	go test $(TESTFLAGS) $(PKG)

# One package at a time, since each runs a model on every core.
test-integration: ## Run the tests that need real servers, installing them if need be
	go test -tags integration -run '^TestIntegration' -count=1 -p 1 $(TESTFLAGS) $(PKG)

test-live: ## Run the conformance suites on your own AWS account, at your cost (see docs/aws.md)
	go test -tags live -run '^TestLive' -count=1 $(TESTFLAGS) ./backends/aws/...

bench: build ## Time each feature at a usual size, and at ten and a hundred times that (ONLY=./ui/markdown)
	@go run ./scripts/bench "$(abspath bin/alcove$(EXE))" $(ONLY)

# alcove runs from an installed copy, as the peers do: Linux counts more of a freshly linked file as resident.
bench-peers: build ## Run termbench on alcove and the PEERS on PATH, with loopback only (Linux)
	install -D bin/alcove bin/peers/alcove
	go build -C "$(TERMBENCH)" -buildvcs=false -o "$(abspath bin/peers/termbench)" .
	PATH="$(abspath bin/peers):$$PATH" unshare -rn sh -c 'ip link set lo up && exec termbench -clients alcove$(PEERS:%=,%) $(BENCHFLAGS)'

bench-recall: build ## Measure recall@10 on the conversations in RECALL_DATA (RECALL_WITH=Keywords needs no model)
	go test -tags integration -run '^$$' -bench '$(RECALL_WITH)' -benchtime 1x -timeout 1h ./scripts/recall \
		-alcove "$(abspath bin/alcove$(EXE))" -data "$(abspath $(RECALL_DATA))"

campaign: ## Run the whole fault campaign (Linux)
	ALCOVE_CAMPAIGN=full go test -v -count=1 -timeout 2h -parallel 1 ./internal/campaign
	ALCOVE_CAMPAIGN=full go test -v -count=1 -timeout 2h -run NoInterleaving ./ui

bench-memory: ## Measure the speed of a large SQLite store
	go test -run '^$$' -bench . -benchtime 20x -timeout 1h ./backends/local/sqlite

lint: ## Run golangci-lint
	scripts/lint $(PKG)

screenshots: build ## Make screenshots/ again from the real binary
	go run ./scripts/screenshots bin/alcove screenshots
