"""Repair with no model: small edits at the suspect lines, screened in warm test processes."""

from regreen_experts.strategies.search.strategy import SearchStrategy, search_near

__all__ = ["SearchStrategy", "search_near"]
