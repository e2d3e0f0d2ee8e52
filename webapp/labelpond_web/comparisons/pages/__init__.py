"""The views, with their tables and charts."""
