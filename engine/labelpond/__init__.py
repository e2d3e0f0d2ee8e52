"""The two engines, as plain Python on arrays and files."""
