"""What the `scale_` suites share."""
