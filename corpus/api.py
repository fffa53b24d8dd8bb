"""What all API routes share: token sign-in and the form of a refusal."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError
from rest_framework import authentication, exceptions, views
from rest_framework.response import Response

from corpus.accounts import digest
from corpus.errors import Refused
from corpus.sql import fetch

log = logging.getLogger(__name__)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        found = fetch(
            "SELECT u.id FROM corpus_token t JOIN auth_user u ON u.id = t.user_id WHERE t.digest = %s AND u.is_active",
            digest(key),
        )
        if not found:
            raise exceptions.AuthenticationFailed("That token is not valid.")
        return User.from_db("default", ["id"], found[0]), None


def explain_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, OperationalError | InterfaceError):
        log.error("The database could not be used", exc_info=error)
        detail = "The database is not answering, or is full. Send the request again."
        return Response({"detail": detail}, status=503, headers={"Retry-After": "2"})
    if isinstance(error, Refused):
        return Response({"detail": str(error)}, status=error.status)
    return views.exception_handler(error, context)
