"""The verdict on a patch that edits tests."""
