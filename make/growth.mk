.PHONY: test-growth bench-recurring bench-ablation

# These learn from whole repairs, and some take many.
test-growth: $(READY) embedder
	$(PYTEST) tests/growth $(LEARNING)

bench-recurring: embedder bugs
	$(BIN)/python -m tests.benchmarks.learning.recurring $(ARGS)

bench-ablation: embedder bugs
	$(BIN)/python -m tests.benchmarks.learning.ablation new $(ARGS)
	$(BIN)/python -m tests.benchmarks.learning.ablation recurring $(ARGS)
