"""Moved."""

from regreen_experts.runners.project.dependents import Dependents as Dependents
