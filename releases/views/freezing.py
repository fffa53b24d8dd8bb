from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from corpus.access import COORDINATORS, project_page
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.models import Member
from releases.checklist import checklist
from releases.freezing import ready_releases, start_freeze
from releases.options import TOGETHER, Options
from releases.statement import StatementForm, answers_of, save_statement

# Where each finding of the checklist is put right.
REMEDIES = {
    "disputes": ("disputes", "Settle them"),
    "few votes": ("consensus", "Change the rule"),
    "unfinished": ("progress", "See progress"),
    "held": ("review", "Review them"),
    "alpha": ("agreement", "See why"),
    "statement": ("statement", "Answer them"),
}


def _chosen(form: QueryDict) -> Options:
    chosen: dict[str, Any] = {name: whole_number(form, name, getattr(Options, name)) for name in ("folds", "seed")}
    chosen |= {name: form[name] for name in ("split", "together") if name in form}
    return Options(**chosen, rewordings="rewordings" in form, context="context" in form)


@project_page(COORDINATORS)
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, frozen = member.project, request.POST, list(ready_releases(member.project).reverse())
    # The same choices keep earlier comments in their folds.
    options, error = Options(**frozen[0].summary["options"]) if frozen else Options(), ""
    if request.method == "POST":
        try:
            return redirect("job", project.slug, start_freeze(project, _chosen(form)).pk)
        except Refused as refusal:
            error = str(refusal)
    finished, checks = checklist(project, options.folds)
    context = {
        "releases": frozen,
        "finished": finished,
        "checks": [(check, REMEDIES.get(check.name)) for check in checks],
        "options": form if error else options,
        "error": error,
        "ways": TOGETHER,
    }
    return render(request, "releases/list.html", context, status=400 if error else 200)


@project_page(COORDINATORS)
def statement(request: HttpRequest, member: Member) -> HttpResponse:
    form = StatementForm(request.POST or None, initial=answers_of(member.project))
    if form.is_valid():
        save_statement(member.project, form.cleaned_data)
        messages.success(request, "Saved. The next release will carry these answers.")
        return redirect("releases", member.project.slug)
    return render(request, "releases/statement.html", {"form": form})
