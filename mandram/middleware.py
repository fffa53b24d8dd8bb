from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.middleware.common import CommonMiddleware
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import parse_header_parameters, url_has_allowed_host_and_scheme
from django.views.defaults import page_not_found

from corpus.audit_log import acting_as, record
from corpus.errors import Refused
from corpus.models import Event

UNREAD_BYTES = 2**16


def private_pages(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Pages stay out of a shared phone's cache."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response["Cache-Control"] = "no-store"
        # The server drops a kept-alive connection whose request had a body that nobody read.
        request.read(UNREAD_BYTES)
        return response

    return middleware


def audited(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Tells the audit log who is acting, and records every file that a member is sent, whichever page sends it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with acting_as(lambda: request.user.get_username() or "a visitor"):
            response = respond(request)
            kind, options = parse_header_parameters(response.get("Content-Disposition", ""))
            if kind == "attachment" and (member := getattr(request, "member", None)):
                record(member.project_id, Event.Action.DOWNLOAD, options.get("filename", request.path))
        return response

    return middleware


class SlashMiddleware(CommonMiddleware):
    """A POST that lacks its last slash is sent on as a POST, where the usual redirect would make it a GET."""

    response_redirect_class = staticmethod(partial(HttpResponsePermanentRedirect, preserve_request=True))  # type: ignore[assignment]


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/v1/schema/ lists them."}, status=404)
    return page_not_found(request, exception)


class RefusalMiddleware(MiddlewareMixin):
    """Shows a use case's refusal on the page that the person came from."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refused):
            return None
        status = exception.status
        if "HX-Request" in request.headers:
            return HttpResponse(str(exception), status=status, content_type="text/plain; charset=utf-8")
        origin = request.headers.get("Referer")
        if request.method == "POST" and origin and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(exception))
            return redirect(origin)
        return render(
            request,
            "notice.html",
            {"title": translation.gettext("That did not work"), "text": exception},
            status=status,
        )


# The pages that annotators use. Coordinators' pages are in English only.
TRANSLATED = {"login", "join", "projects", "overview", "label", "guidelines", "practice", "own-votes", "preferences"}
TRANSLATED |= {"login-code", "openid", "openid-return", "account"}
TRANSLATED |= {"session", "session-contribute", "session-command", "api-votes", "api-flags", "api-skips", "api-context"}


def use_english(request: HttpRequest) -> None:
    request.translated = False  # type: ignore[attr-defined]
    translation.activate(settings.LANGUAGE_CODE)


class LanguageMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        use_english(request)

    def process_view(self, request: HttpRequest, *_: object) -> None:
        if request.resolver_match and request.resolver_match.url_name in TRANSLATED:
            request.translated = True  # type: ignore[attr-defined]
            translation.activate(translation.get_language_from_request(request))
