"""The Django site and the `labelpond` command."""
