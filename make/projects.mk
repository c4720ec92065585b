.PHONY: test-projects

test-projects: $(READY) languages
	$(PYTEST) tests/projects $(ARGS)
