"""What runs compute, and the pages that show it."""
