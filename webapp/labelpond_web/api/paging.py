from django.conf import settings
from ninja import Schema
from ninja.pagination import LimitOffsetPagination
from pydantic import Field


class PageQuery(Schema):
    limit: int = Field(100, ge=1, le=settings.NINJA_PAGINATION_MAX_LIMIT)
    offset: int = Field(0, ge=0, lt=2**31)


class Paging(LimitOffsetPagination):
    """Ninja's own lets through an offset that overflows the database's integers."""

    Input = PageQuery  # type: ignore[assignment]
