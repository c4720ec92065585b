"""Brings tests in line with a change that the user meant."""
