"""Taking a dataset's labels and files home."""
