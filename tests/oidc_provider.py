"""A real OpenID Connect provider, Django OAuth Toolkit, at which one person is always signed in.

Run it as `python -m tests.oidc_provider DATABASE REDIRECT_URI`. It prints its issuer's address.
"""

import sys
from wsgiref.simple_server import make_server

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import include, path
from jwcrypto.jwk import JWK

CLAIMS = {"email": "owner@example.org", "email_verified": True, "preferred_username": "Owner"}


def main(database, redirect_uri):
    key = JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None)
    settings.configure(
        SECRET_KEY="test",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"],
        MIDDLEWARE=[f"{__name__}.always_signed_in"],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": key.decode(),
            "SCOPES": dict.fromkeys(["openid", "email", "profile"], ""),
        },
    )
    django.setup()
    from django.contrib.auth.models import User
    from oauth2_provider.models import Application
    from oauth2_provider.oauth2_validators import OAuth2Validator

    OAuth2Validator.get_additional_claims = lambda self, request: CLAIMS
    globals()["urlpatterns"] = [path("o/", include("oauth2_provider.urls"))]
    call_command("migrate", verbosity=0)
    User.objects.create_user("outsider")
    Application.objects.create(
        client_id="id",
        client_secret="key",
        client_type="confidential",
        authorization_grant_type="authorization-code",
        redirect_uris=redirect_uri,
        algorithm="RS256",
        skip_authorization=True,
    )
    with make_server("127.0.0.1", 0, get_wsgi_application()) as server:
        print(f"http://127.0.0.1:{server.server_port}/o", flush=True)
        server.serve_forever()


def always_signed_in(get_response):
    from django.contrib.auth.models import User

    def respond(request):
        request.user = User.objects.get()
        return get_response(request)

    return respond


if __name__ == "__main__":
    main(*sys.argv[1:])
