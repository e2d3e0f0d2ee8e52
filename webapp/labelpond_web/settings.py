"""Django's settings. What differs between installations comes from the environment."""

import os
import re
from importlib.resources import files
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url

from labelpond.errors import InputError
from labelpond.home import home_folder
from labelpond_web.startup import SCRATCH, secret_key

HOME = home_folder()
SECRET_KEY = secret_key(HOME)
DEBUG = os.environ.get("LABELPOND_DEBUG") == "1"

# The address that users type, where that is not the one the server listens on.
PUBLIC_URL = os.environ.get("LABELPOND_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += os.environ.get("LABELPOND_ALLOWED_HOSTS", "").replace(",", " ").split()
if PUBLIC_URL:
    if not re.fullmatch("https?://[^/]+", PUBLIC_URL):
        raise InputError("LABELPOND_URL must be like https://labelpond.example.org, with no path.")
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_PROXY = PUBLIC_URL.startswith("https:")
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
# HSTS for subdomains, and its preloading, are for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "labelpond.sqlite3",
        # IMMEDIATE makes writers queue; otherwise one that has read first fails without waiting.
        "OPTIONS": {
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
            ),
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
    }
}
if url := os.environ.get("DATABASE_URL"):
    chosen = dj_database_url.parse(url)
    is_sqlite = chosen["ENGINE"] == DATABASES["default"]["ENGINE"]
    DATABASES["default"] = DATABASES["default"] | {"NAME": chosen["NAME"]} if is_sqlite else chosen
DATABASES["default"].update(CONN_MAX_AGE=300, CONN_HEALTH_CHECKS=True)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = os.environ.get("REDIS_URL", "")
TAKEOVER_SECONDS = float(os.environ.get("LABELPOND_TAKEOVER_SECONDS", "30"))

INSTALLED_APPS = [
    "labelpond_web.ui",
    "labelpond_web.projects",
    "labelpond_web.jobs",
    "labelpond_web.datasets",
    "labelpond_web.runs",
    "labelpond_web.results",
    "labelpond_web.viewer",
    "labelpond_web.exports",
    "labelpond_web.explore",
    "labelpond_web.teaching",
    "labelpond_web.comparisons",
    "labelpond_web.reviews",
    "labelpond_web.watching",
    "labelpond_web.deletion",
    "labelpond_web.demo",
    "labelpond_web.operations",
    "labelpond_web.api",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "labelpond_web.ui.security_policy.PolicyMiddleware",
    "labelpond_web.ui.repeats.answer_repeats",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "labelpond_web.projects.downloads.TokenDownloadMiddleware",
    "labelpond_web.projects.interruptions.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "labelpond_web.ui.refusals.RefusalMiddleware",
    "labelpond_web.deletion.races.DeletedMeanwhileMiddleware",
    "labelpond_web.ui.table_export.export_tables",
]

ROOT_URLCONF = "labelpond_web.urls"
FORM_RENDERER = "labelpond_web.ui.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "labelpond_web.ui.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "labelpond_web.projects.context.provider",
            ],
        },
    }
]

# Served straight from the installed packages, so there is no collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

# Beside the store, so that a finished upload is renamed rather than copied.
FILE_UPLOAD_TEMP_DIR = HOME / SCRATCH / "drafts"
FILE_UPLOAD_TEMP_DIR.mkdir(parents=True, exist_ok=True)
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]

NINJA_PAGINATION_CLASS = "labelpond_web.api.paging.Paging"
NINJA_PAGINATION_MAX_LIMIT = 1000

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
CSRF_FAILURE_VIEW = "labelpond_web.projects.interruptions.stale_form"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_NAME = "labelpond-session"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

OIDC_ISSUER = os.environ.get("LABELPOND_OIDC_ISSUER", "")
OIDC_CLIENT_ID = os.environ.get("LABELPOND_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("LABELPOND_OIDC_CLIENT_SECRET", "")
OIDC_NAME = os.environ.get("LABELPOND_OIDC_NAME") or "single sign-on"
OIDC_ADMITS_ANYONE = os.environ.get("LABELPOND_OIDC_ADMITS_ANYONE") == "1"

SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
SENDS_EMAIL = bool(url := os.environ.get("LABELPOND_EMAIL_URL", ""))
if SENDS_EMAIL:
    smtp = urlsplit(url)
    if smtp.scheme not in SMTP_PORTS or not (smtp.hostname and PUBLIC_URL):
        raise InputError(
            "LABELPOND_EMAIL_URL must be like smtp+starttls://user:password@mail.example.org, "
            "and its messages' links need LABELPOND_URL."
        )
    EMAIL_HOST, EMAIL_PORT = smtp.hostname, smtp.port or SMTP_PORTS[smtp.scheme]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = (
        unquote(smtp.username or ""),
        unquote(smtp.password or ""),
    )
    EMAIL_USE_TLS, EMAIL_USE_SSL = smtp.scheme == "smtp+starttls", smtp.scheme == "smtps"
    EMAIL_TIMEOUT = 20
    own_address = f"labelpond@{urlsplit(PUBLIC_URL).hostname}"
    DEFAULT_FROM_EMAIL = os.environ.get("LABELPOND_EMAIL_FROM") or own_address

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
