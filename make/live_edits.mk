.PHONY: bench-live-edits
# Marks that are missing or false after 500 random edits. Each rest is kept in build/live-edits.jsonl.
bench-live-edits: $(READY)
	$(BIN)/python -m tests.benchmarks.changes.cases
	$(BIN)/python -m tests.benchmarks.live.random_edits $(CLONES) $(ARGS)
