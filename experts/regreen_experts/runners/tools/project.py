"""Moved."""

from regreen_experts.runners.project.runner import ProjectRunner as ProjectRunner
