"""What an import of a folder, an archive or one file would find."""

from labelpond.inspection.findings import Findings, inspect
from labelpond.inspection.kinds import Kind, detect_kind

__all__ = ["Findings", "Kind", "detect_kind", "inspect"]
