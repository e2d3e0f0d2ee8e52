"""Background work, and the store for the files that it makes."""
