.PHONY: bench-edit-ranks bench-edit-reach bench-edit-verdicts fit-edits

# ARGS names the checkouts; docs/benchmarks/slips.md and reach.md list those that were measured.
bench-edit-ranks: $(READY)
	$(BIN)/python -m tests.benchmarks.slips.ranks $(ARGS)

bench-edit-reach: $(READY)
	$(BIN)/python -m tests.benchmarks.slips.real_fixes $(ARGS)

bench-edit-verdicts: $(READY)
	$(BIN)/python -m tests.benchmarks.slips.verdicts $(ARGS)

# Rewrites the weights of the search's edits. It needs `make bugs` first.
fit-edits: $(READY)
	$(BIN)/python -m tests.benchmarks.slips.fit --write $(ARGS)
