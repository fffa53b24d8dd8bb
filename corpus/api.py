"""What all API routes share: token sign-in and the form of a refusal."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import authentication, exceptions, views
from rest_framework.response import Response

from corpus.accounts import digest
from corpus.errors import Conflict, Refused
from corpus.sql import fetch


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
    if isinstance(error, Refused):
        return Response({"detail": str(error)}, status=409 if isinstance(error, Conflict) else 400)
    return views.exception_handler(error, context)
