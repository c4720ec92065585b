"""Regreen's front doors: `lsp`, `cli`, `mcp` and `web`. All Python names are internal.

Each door turns its user's requests into calls to `api`, the facade, and shows the results.
Only `api` reaches the engine, memory and `settings`. `regreen fix`, at heart:

    workspace = api.Workspace(api.project_root(Path.cwd()))
    print(workspace.repairs.fix(api.Job()).patch.diff())
"""
