"""Any page with `?export=NAME.csv` (or .xlsx, .tex) answers with the table of that name.

The view runs as usual, so a table can be exported by exactly those who can see it.
"""

from collections.abc import Callable

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from labelpond_web.ui.table_files import FORMATS
from labelpond_web.ui.tables import tables_shown

View = Callable[[HttpRequest], HttpResponse]


def export_tables(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        page, tables = get_response(request), tables_shown(request)
        if "export" not in request.GET or page.status_code != 200 or not tables:
            return page
        name, _, suffix = request.GET["export"].rpartition(".")
        if name not in tables or suffix not in FORMATS:
            raise Http404
        disposition = content_disposition_header(True, f"{name}.{suffix}")
        return HttpResponse(
            FORMATS[suffix].write(tables[name].grid()),
            content_type=FORMATS[suffix].media_type,
            headers={"Content-Disposition": disposition},
        )

    return middleware
