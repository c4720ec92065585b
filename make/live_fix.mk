.PHONY: bench-live-fix

# CLONES is as for `bench-changes`. ARGS="--each 3" takes all the slips.
bench-live-fix: $(READY)
	$(BIN)/python -m tests.benchmarks.changes.cases
	$(BIN)/python -m tests.benchmarks.live.fix $(CLONES) $(ARGS)
