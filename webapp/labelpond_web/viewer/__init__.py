"""Looking at a scan with its masks, and mending them."""
