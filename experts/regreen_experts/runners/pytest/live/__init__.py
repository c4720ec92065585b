"""Python's `Watcher`: one process that stays warm from edit to edit."""
