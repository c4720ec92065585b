.PHONY: native test-newest-native

test-projects: native

# Installs cargo-nextest and Gradle into the cache. Gradle runs on the JDK of `make languages`.
native: $(TOOLS)/nextest/bin/cargo-nextest $(TOOLS)/gradle/bin/gradle

$(TOOLS)/nextest/bin/cargo-nextest:
	$(CONDA_CREATE) $(TOOLS)/nextest cargo-nextest=0.9.132

$(TOOLS)/gradle/bin/gradle:
	$(CONDA_CREATE) $(TOOLS)/gradle --no-deps gradle=9.3.1

# Not in CI. Maven's plugins and JUnit stay Debian's, since the tests download nothing.
NEWEST_NATIVE := $(TOOLS)/newest-native
test-newest-native: $(READY) languages native
	rm -rf $(NEWEST_NATIVE)
	$(CONDA_CREATE) $(NEWEST_NATIVE) go-nocgo rust cargo-nextest maven gradle
	micromamba list --prefix $(NEWEST_NATIVE) '^(go-nocgo|rust|cargo-nextest|maven|gradle|openjdk)$$'
	REGREEN_TEST_TOOLS=$(NEWEST_NATIVE)/bin JAVA_HOME=$(NEWEST_NATIVE)/lib/jvm $(PYTEST) \
		$(patsubst %,tests/languages/test_%.py,go rust java) \
		$(patsubst %,tests/projects/test_%_projects.py,go cargo jvm) $(ARGS)
