.PHONY: bugs mine-bugs bench-repair bench-plain bench-screening fit-chances

# Downloads the real bugs and their test environment into the cache, once.
bugs: $(READY)
	$(BIN)/python -m tests.benchmarks.bugs.cases

bench-repair: bugs
	$(BIN)/python -m tests.benchmarks.bugs.repair $(ARGS)

bench-plain: bugs
	$(BIN)/python -m tests.benchmarks.bugs.plain $(ARGS)

bench-screening: bugs
	$(BIN)/python -m tests.benchmarks.screening.rate $(ARGS)

# ARGS names the libraries in whose release pairs to look for new bugs.
mine-bugs: bugs
	$(BIN)/python -m tests.benchmarks.bugs.mine $(ARGS)

# ARGS=--write puts the weights in the verifier's table.
fit-chances: bugs
	$(BIN)/python -m tests.benchmarks.chances.fit $(ARGS)
