"""What a project declares, locks and has installed, and the command that would set that right.

An `Installation` is the environment in which one package's tests run. It only reads: it installs
nothing, and imports no library.

    installation = installation_for(sources, settings, "shop/export.py")
    installation.install(installation.providing("yaml"))  # "uv sync --inexact"
"""
