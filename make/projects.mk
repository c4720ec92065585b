.PHONY: node-versions test-projects test-newest test-newest-javascript

VERSIONS := $(patsubst %,$(TOOLS)/node-%/.ready,oldest newest)
NPM := PATH="$(TOOLS)/runtimes/bin:$$PATH" npm --no-audit --no-fund --loglevel=error

test-projects: $(READY) languages node-versions
	$(PYTEST) tests/projects $(ARGS)

node-versions: $(VERSIONS)

$(TOOLS)/runtimes/bin/deno:
	$(CONDA_CREATE) $(TOOLS)/runtimes nodejs=24 bun=1.3 deno=2

# The date holds the indirect dependencies still.
$(TOOLS)/node-%/.ready: tests/projects/node/%.json | $(TOOLS)/runtimes/bin/deno
	rm -rf $(@D)
	mkdir -p $(@D)
	cp $< $(@D)/package.json
	cd $(@D) && $(NPM) install --ignore-scripts --before=2027-01-04
	touch $@

# Today's release of every runner, whatever it is. It is no part of CI, which must not change by
# itself.
test-newest: test-newest-pytest test-newest-native test-newest-javascript

test-newest-javascript: $(READY) $(TOOLS)/runtimes/bin/deno
	rm -rf $(TOOLS)/node-today
	mkdir $(TOOLS)/node-today
	cd $(TOOLS)/node-today && echo '{}' > package.json && $(NPM) install \
		node bun deno vitest jest mocha typescript cross-env dotenv-cli module-alias
	NEWEST_NODE=node-today $(PYTEST) $(wildcard tests/projects/test_js_*.py) -k "not oldest" $(ARGS)
