# `make demo HADOOP=3.3.6` picks the Hadoop release: 3.3.6, 3.4.2 or 3.5.0.
HADOOP =
# `make bench PLAN=full` picks a plan from the kit's setups.yaml, or `search`.
PLAN = quick
# `make cluster CLUSTER=thirteen` picks the compose file in docker/.
CLUSTER = compose
# `make soak MINUTES=2 SEED=7` sets its length, and picks its jobs and faults.
MINUTES = 30
SEED = 1

BENCH = exec tests/kit/bench
MVN = mvn --batch-mode --no-transfer-progress
SCRIPTS = .ci/run release/archive release/try rust-core/cli/keys/update docker/engine docker/image/bin/* \
	tests/cluster/frameworks/fetch tests/cluster/frameworks/run tests/cluster/require-tools tests/kit/bench \
	tests/upstream/bin/java tests/kit/src/main/resources/frugal/kit/tether.sh \
	tests/cluster/src/test/resources/frugal/kit/local/barrier.sh
COMPOSE = $$(docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose) \
	--file docker/$(CLUSTER).yaml

# Each Maven run is too short to repay the optimising compiler.
export MAVEN_OPTS ?= -XX:+UseSerialGC -XX:TieredStopAtLevel=1
# The jar is packed from this folder, whatever Cargo's own settings say.
export CARGO_TARGET_DIR = $(CURDIR)/target

.PHONY: dist demo soak test test-long test-all bench bench-throughput bench-memory cluster cluster-down lint format clean tools test-tools
.NOTPARALLEL:

dist: tools
	cargo build --release --locked -p frugal-jni -p frugal-cli
	$(MVN) --quiet -pl java-shim package -Dmaven.test.skip
	@mkdir -p dist
	@install -m 644 java-shim/target/frugal-yarn.jar target/release/libfrugal.so dist
	@install target/release/frugal dist
	@release/archive

demo: dist
	@$(BENCH) demo $(HADOOP)

soak: dist
	@$(BENCH) soak $(MINUTES) $(SEED) $(HADOOP)

# The first Java tests mostly wait, so the Rust tests build and run beside them.
test: LEFT_OUT = -DexcludedGroups=long
test test-long: test-tools dist
	cargo test --locked --workspace & rust=$$!; $(MVN) test $(LEFT_OUT); java=$$?; wait $$rust && exit $$java

# Then the frameworks, the operators' commands and the release archive; then Hadoop's own tests.
test-all: test-long
	tests/cluster/frameworks/run
	$(MVN) test -Pupstream -pl tests/upstream --also-make

bench:
	docker compose run --build --rm bench $(if $(filter search,$(PLAN)),search,run --plan $(PLAN))

bench-throughput bench-memory: bench-%: test-tools dist
	rm -rf target/$*
	@$(BENCH) run --plan $* --results target/$*

cluster:
	$(COMPOSE) up --build --detach --wait

cluster-down:
	$(COMPOSE) down --volumes

lint: tools
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	shellcheck $(SCRIPTS)
	$(MVN) --quiet spotless:check
	@# Maven would skip, and so not check, whatever a plain build has compiled.
	rm -rf java-shim/target/*classes tests/*/target/*classes
	$(MVN) -Plint test-compile

format: tools
	cargo fmt --all
	$(MVN) --quiet spotless:apply

clean:
	rm -rf dist target java-shim/target tests/*/target

tools:
	@tests/cluster/require-tools

# Up to 3.4.2 Hadoop calls Subject.getSubject, which throws from JDK 23 on.
test-tools:
	@tests/cluster/require-tools 22
