"""A `Suite` is one step of a test script that starts a known runner. Each runner has a file here.

The step runs as the project wrote it, wrappers included, with Regreen's reporter added.
"""
