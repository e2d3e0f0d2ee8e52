"""Photos and scans: importing, versioning and browsing them."""
