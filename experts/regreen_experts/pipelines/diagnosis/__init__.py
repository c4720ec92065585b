"""Finding the cause of a failure without changing anything."""
