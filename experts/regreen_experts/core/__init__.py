"""Snapshots, patches, jobs and events."""
