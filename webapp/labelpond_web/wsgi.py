"""The web server's entry point."""

from django.core.wsgi import get_wsgi_application

from labelpond_web.startup import use_settings

use_settings()
application = get_wsgi_application()
