"""The web server's entry point."""

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from labelpond_web.startup import load_site

load_site()
application = get_wsgi_application()
reverse("home")  # imports every view once, before the server forks
