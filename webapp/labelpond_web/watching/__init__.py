"""Server folders whose new files are imported, tagged or segmented, and put up for review."""
