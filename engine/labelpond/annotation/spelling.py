"""When two spellings of a concept or a heading are the same name."""

import re
import unicodedata

from labelpond.errors import InputError

LONGEST_TAG = 200  # characters

# Databases and XML refuse these, and terminals obey them.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")


def folded(text: str) -> str:
    """Fold a name, so that letter case, spacing, Unicode form and a full stop do not count."""
    plain = tidied(unicodedata.normalize("NFKC", text).casefold())
    return plain.rstrip(". ") or plain


def tidied(text: str) -> str:
    """Return the text in Unicode's composed form, with single spaces and nothing unprintable."""
    printable = text if text.isprintable() else UNPRINTABLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def check_tag_length(tag: str) -> None:
    if len(tag) > LONGEST_TAG:
        raise InputError(
            f"The tag “{tag[:30]}…” has {len(tag):,} characters; the limit is {LONGEST_TAG}."
        )
