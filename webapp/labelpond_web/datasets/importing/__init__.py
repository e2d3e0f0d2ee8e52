"""From an upload or a server folder, through a preview, to a new version of a dataset."""
