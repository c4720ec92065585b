.PHONY: test-languages languages

MAVEN_REPO := /usr/share/maven-repo
DEBIAN_JAVA := default-jdk-headless maven junit4 junit5 libsurefire-java \
	libmaven-compiler-plugin-java libmaven-resources-plugin-java
RUNNERS := $(TOOLS)/node/node_modules/.package-lock.json
SNAPSHOTS := $(TOOLS)/snapshots/.ready

test-languages: $(READY) languages
	$(PYTEST) tests/languages $(ARGS)

# Installs Go, the JavaScript runners and pytest's snapshot plugins into the cache, and Node.js, Rust
# and Java if they are missing.
languages: $(TOOLS)/go/bin/go $(RUNNERS) $(SNAPSHOTS)
	command -v cargo || test -x $(TOOLS)/rust/bin/cargo || $(CONDA_CREATE) $(TOOLS)/rust rust
	command -v mvn && command -v javac && cd $(MAVEN_REPO) && ls -d junit/junit org/junit/jupiter \
		$(addprefix org/apache/maven/plugins/maven-,compiler-plugin resources-plugin surefire-plugin) \
		|| $(if $(filter 0,$(shell id -u)),,sudo) sh -c \
		'apt-get update -qq && apt-get install -qq --no-install-recommends $(DEBIAN_JAVA)'

$(TOOLS)/go/bin/go:
	$(CONDA_CREATE) $(TOOLS)/go go-nocgo=1.26

# In an environment of their own, since they would be loaded into every other run of pytest.
$(SNAPSHOTS): tests/languages/snapshots.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet -r $<
	touch $@

$(RUNNERS): tests/languages/node/package-lock.json
	command -v npm || test -x $(TOOLS)/nodejs/bin/npm || $(CONDA_CREATE) $(TOOLS)/nodejs nodejs=22
	mkdir -p $(TOOLS)/node
	cp tests/languages/node/package*.json $(TOOLS)/node
	cd $(TOOLS)/node && PATH="$$PATH:$(TOOLS)/nodejs/bin" npm ci --ignore-scripts --no-audit --no-fund

# CLONES holds a clone of each project that tests/benchmarks/live/vitest.py lists.
.PHONY: bench-live-vitest
bench-live-vitest: $(READY)
	$(BIN)/python -m tests.benchmarks.live.vitest --install
	$(BIN)/python -m tests.benchmarks.live.vitest --clones $(CLONES) $(ARGS)
