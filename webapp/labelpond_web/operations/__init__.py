"""Looking after an installation: status, housekeeping, audits and backups."""
