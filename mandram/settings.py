"""One settings file for every deployment. docs/running.md lists the variables that it reads."""

import gc
import hashlib
import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.csp import CSP

from mandram import ASSETS, PACKAGE, __version__
from mandram.home import home_folder, private_folder, secret
from mandram.storages import configured_storages

# Long jobs hold millions of small objects, which the collector would otherwise scan again and again.
gc.set_threshold(50_000)

HOME = private_folder(home_folder())
SECRET_KEY = secret(HOME / "secret.key")
# Kept apart from SECRET_KEY, which may be rotated: comments' identities and authors are hashed with this one.
HASH_KEY = secret(HOME / "hash.key")
INSTALLATION = hashlib.sha256(f"installation {HASH_KEY}".encode()).hexdigest()[:12]
DEMO = os.environ.get("MANDRAM_DEMO") == "1"

PUBLIC_URL = os.environ.get("MANDRAM_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("MANDRAM_HOSTS", "").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Health checks and scripts on the same machine come without TLS, and a token once sent cannot be unsent.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^api/"]
    # Browsers' preload lists ask for a year, so nobody can commit the domain for good on the operator's behalf.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Pages load nothing from elsewhere, and run no inline script.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
    "object-src": [CSP.NONE],
}
# Browsers share cookies between ports, so the demo would otherwise sign people out of their study.
SESSION_COOKIE_NAME = f"mandram-{INSTALLATION}"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "corpus",
    "annotation",
    "adjudication",
    "releases",
    "baselines",
    "baselines.steering",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "mandram.middleware.private_pages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "mandram.middleware.SlashMiddleware",
    "mandram.middleware.LanguageMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "mandram.middleware.audited",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "mandram.middleware.RefusalMiddleware",
]
ROOT_URLCONF = "mandram.urls"
SIGN_IN_URLCONF = "mandram.pages.signing_in"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "mandram.navigation.navigation",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.templatetags.i18n",
                "django.contrib.humanize.templatetags.humanize",
                "mandram.filters",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any]
if database_url := os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.parse(database_url, conn_max_age=None, conn_health_checks=True)}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "mandram.sqlite3"}}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"] |= {
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
            "PRAGMA cache_size=-32000",
        },
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Uploads are the only place where unscrubbed text is ever written.
STAGING = private_folder(HOME / "staging")
STORAGES = configured_storages(HOME)
FILE_UPLOAD_TEMP_DIR = STAGING
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

CELERY_APP = "mandram.celery.app"
BROKER_URL = os.environ.get("REDIS_URL", "")
JOBS = {
    "import": "mandram.importing.run_import",
    "purge": "corpus.erasure.purge_database",
    "release": "releases.freezing.run_freeze",
    "baseline": "baselines.runs.run_suite",
    "steer": "baselines.steering.queue.run_steering",
    "suspects": "baselines.steering.suspects.run_suspects",
    "curves": "baselines.steering.curves.run_curves",
}
# Kinds that come in pieces, which every worker may take.
SHARED_JOBS = {"baseline"}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "projects"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
OTP_TOTP_ISSUER = "Mandram"
# `corpus.attempts` limits guesses, and says so; django-otp's own wait would refuse a right code as wrong.
OTP_TOTP_THROTTLE_FACTOR = 0
OIDC: dict[str, str] = {}
if issuer := os.environ.get("MANDRAM_OIDC_ISSUER"):
    OIDC = {name: os.environ.get(f"MANDRAM_OIDC_{name.upper()}", "") for name in ("issuer", "client_id", "secret")}
    OIDC["name"] = os.environ.get("MANDRAM_OIDC_NAME") or urlsplit(issuer).hostname or issuer
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "corpus.api.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "EXCEPTION_HANDLER": "corpus.api.explain_refusal",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Mandram",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_PATCH": False,
    # Choices stay where they are used, since many fields share a name.
    "POSTPROCESSING_HOOKS": [],
}
VERSION = __version__

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español"), ("ta", "தமிழ்")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = "UTC"
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "mandram.logs.PrivateFormatter", "fmt": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # A 4xx line would record addresses, which hold invitation tokens.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
