"""When two spellings of a concept or a heading are the same name."""

import re
import unicodedata

# Databases and XML refuse these, and terminals obey them.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, spacing, Unicode form or a full stop."""
    plain = tidied(unicodedata.normalize("NFKC", text).casefold())
    return plain.rstrip(". ") or plain


def tidied(text: str) -> str:
    printable = text if text.isprintable() else UNPRINTABLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", printable).split())
