"""Moved."""

from regreen_experts.runners.project.packages import Packages as Packages
