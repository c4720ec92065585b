"""What runs and the locator report."""
