.PHONY: pytest-plugins test-newest-pytest

PLUGINS := tests/projects/pytest_plugins.txt
OLDEST_PLUGINS := tests/projects/pytest_plugins_oldest.txt

test-projects: pytest-plugins $(TOOLS)/confine/bin/bwrap

# pytest's newest and oldest supported majors, each with the plugins that take over its tests.
pytest-plugins: $(TOOLS)/plugins/.ready $(TOOLS)/plugins-oldest/.ready

$(TOOLS)/plugins/.ready: $(PLUGINS)
$(TOOLS)/plugins-oldest/.ready: $(OLDEST_PLUGINS)
$(TOOLS)/plugins/.ready $(TOOLS)/plugins-oldest/.ready:
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet -r $<
	touch $@

# Not in CI, since it installs whatever is newest today.
test-newest-pytest: $(READY) pytest-plugins
	$(PYTHON) -m venv --clear $(TOOLS)/plugins-newest
	$(TOOLS)/plugins-newest/bin/python -m pip install --quiet $(shell sed -n 's/==.*//p' $(PLUGINS))
	$(TOOLS)/plugins-newest/bin/python -m pip freeze
	TEST_PLUGINS=plugins-newest $(PYTEST) tests/projects/test_pytest_plugins.py $(ARGS)
