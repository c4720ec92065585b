.PHONY: vsix lint-editors test-editors screenshots editors

TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/regreen-dev
CONDA_CREATE := micromamba create --quiet --yes --override-channels --channel conda-forge --prefix
VSCODE := editors/vscode
NODE_READY := $(VSCODE)/node_modules/.package-lock.json

vsix: $(READY) $(NODE_READY)
	rm -rf $(VSCODE)/dist
	$(BIN)/python -m build --quiet --wheel --no-isolation --outdir $(VSCODE)/dist
	cp LICENSE $(VSCODE)/LICENSE
	mkdir -p dist
	cd $(VSCODE) && npm run --silent bundle && npm run --silent package -- --out ../../dist/regreen.vsix

lint-editors: $(NODE_READY) $(TOOLS)/lua/bin/selene
	cd $(VSCODE) && npm run --silent lint
	cd editors/nvim && $(TOOLS)/lua/bin/stylua --check . && $(TOOLS)/lua/bin/selene .

test-editors: vsix editors
	$(PYTEST) --maxprocesses 2 tests/editors $(ARGS)

screenshots: vsix editors
	$(BIN)/python -m pytest tests/editors/screenshots.py

# Installs the real editors into the cache, with the packages that their install commands ask for.
editors: $(TOOLS)/nvim/bin/nvim $(TOOLS)/cs/bin/code-server $(TOOLS)/pyright/bin/pyright $(TOOLS)/wheels/.ready chromium

$(TOOLS)/wheels/.ready: $(READY)
	mkdir -p $(@D)
	$(BIN)/python -m pip download --quiet --dest $(@D) --find-links $(@D) \
		--constraint requirements-dev.txt . hatchling editables
	touch $@

$(NODE_READY): $(VSCODE)/package-lock.json
	cd $(VSCODE) && npm ci --ignore-scripts --no-audit --no-fund

$(TOOLS)/nvim/bin/nvim:
	$(CONDA_CREATE) $(TOOLS)/nvim nvim=0.11

$(TOOLS)/cs/bin/code-server:
	$(CONDA_CREATE) $(TOOLS)/cs code-server=4.114.0

$(TOOLS)/lua/bin/selene:
	$(CONDA_CREATE) $(TOOLS)/lua selene=0.29.0 stylua=2.5.2

$(TOOLS)/pyright/bin/pyright:
	npm install --global --ignore-scripts --prefix $(TOOLS)/pyright pyright@1.1.414
