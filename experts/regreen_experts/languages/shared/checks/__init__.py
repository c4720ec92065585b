"""What a patch's text shows against it."""
