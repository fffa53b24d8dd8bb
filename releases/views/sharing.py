from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from corpus.access import COORDINATORS, project_page, public_address
from corpus.forms import whole_number
from corpus.models import Member
from releases.export.metadata import title_of
from releases.files import count_splits
from releases.sharing import TERMS, accept_terms, downloads_of, issue_share, live_share, revoke_share
from releases.views.reading import release_of, zip_response


class AcceptanceForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=200)
    email = forms.EmailField(label="E-mail address", max_length=254, help_text="So that you can be told of an erasure.")
    affiliation = forms.CharField(max_length=200, required=False)
    accept = forms.BooleanField(error_messages={"required": "The terms must be accepted first."})


@project_page(COORDINATORS)
def shares(request: HttpRequest, member: Member, version: int) -> HttpResponse:
    release, form, context = release_of(member, version), request.POST, dict[str, object]()
    if "revoke" in form:
        revoke_share(get_object_or_404(release.shares, pk=whole_number(form, "revoke")))
        return redirect(request.path)
    if request.method == "POST":
        share, path = issue_share(release, form.get("note", ""), whole_number(form, "days"), "ids_only" in form)
        # Shown after a redirect, so that reloading cannot make a second link.
        request.session["new_share"] = [share.note, path]
        return redirect(request.path)
    if made := request.session.pop("new_share", None):
        context = {"whom": made[0], **public_address(request, made[1])}
    context |= {
        "release": release,
        "shares": release.shares.order_by("-pk"),
        "downloads": downloads_of(member.project, [version]),
        "terms": TERMS,
    }
    return render(request, "releases/sharing.html", context)


@login_not_required
def shared(request: HttpRequest, secret: str) -> HttpResponseBase:
    share = live_share(secret)
    if not share:
        text = "It has expired or been withdrawn. Ask whoever sent it for a new one."
        return render(request, "notice.html", {"title": "This link no longer works", "text": text}, status=404)
    form = AcceptanceForm(request.POST or None)
    if form.is_valid():
        accept_terms(share, *(form.cleaned_data[name] for name in ("name", "email", "affiliation")))
        return zip_response(share.release, share.ids_only)
    context = {"share": share, "release": share.release, "title": title_of(share.release), "terms": TERMS, "form": form}
    return render(request, "releases/shared.html", context | {"size": count_splits(share.release).total()})
