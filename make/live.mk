.PHONY: bench-live-saves bench-live-large bench-live-fix bench-live-edits bench-live-day changes-venv

changes-venv: $(READY)
	$(BIN)/python -m tests.benchmarks.changes.cases

# CLONES is as for `bench-changes`. These run wrong code unconfined, so use a container.
bench-live-saves: changes-venv
	$(BIN)/python -m tests.benchmarks.live.saves $(CLONES) $(ARGS)

bench-live-large: large-projects
	$(BIN)/python -m tests.benchmarks.live.large $(ARGS)

# ARGS="--each 3" takes all the slips.
bench-live-fix: changes-venv
	$(BIN)/python -m tests.benchmarks.live.fix $(CLONES) $(ARGS)

bench-live-edits: changes-venv
	$(BIN)/python -m tests.benchmarks.live.random_edits $(CLONES) $(ARGS)

bench-live-day: changes-venv
	$(BIN)/python -m tests.benchmarks.live.day $(CLONES) $(ARGS)
