"""An annotation run's pages."""
