"""Web search for a model that has failed twice. Importing this package loads no HTTP client."""
