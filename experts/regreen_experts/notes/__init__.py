"""Where memory meets code: anchors, failures as queries, and fixes as diffs."""
