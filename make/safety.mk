.PHONY: test-confinement test-truth bench-harm bench-confined

# Whatever searches near a harmful call runs in a bubblewrap box, which the tests make themselves.
test-confinement: $(READY) languages $(TOOLS)/confine/bin/bwrap
	PATH="$$PATH:$(CONFINE)" $(PYTEST) tests/confinement $(ARGS)

test-truth: $(READY) languages
	$(PYTEST) tests/truth $(ARGS)

bench-harm: $(READY) languages $(TOOLS)/confine/bin/bwrap
	PATH="$$PATH:$(CONFINE)" $(BIN)/python -m tests.confinement.trial $(ARGS)

bench-confined: bugs
	$(BIN)/python -m tests.benchmarks.screening.confined $(ARGS)
