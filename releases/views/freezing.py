from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.models import Member
from releases.checklist import checklist
from releases.freezing import ready_releases, start_freeze
from releases.options import TOGETHER, Options
from releases.statement import StatementForm, answers_of, save_statement

# Where each finding of the checklist is put right.
REMEDIES = {
    "disputes": ("disputes", "Settle them"),
    "unfinished": ("progress", "See progress"),
    "held": ("review", "Review them"),
    "alpha": ("agreement", "See why"),
    "statement": ("statement", "Answer them"),
}


@project_page(COORDINATORS)
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        form, usual = request.POST, Options()
        options = Options(
            whole_number(form, "folds", usual.folds),
            whole_number(form, "seed", usual.seed),
            form.get("split", usual.split),
            form.get("together", usual.together),
            "rewordings" in form,
            "context" in form,
        )
        return redirect("job", project.slug, start_freeze(project, options).pk)
    frozen = list(ready_releases(project).reverse())
    # The same choices keep earlier comments in their folds.
    options = Options(**frozen[0].summary["options"]) if frozen else Options()
    finished, checks = checklist(project, options.folds)
    context = {
        "releases": frozen,
        "finished": finished,
        "checks": [(check, REMEDIES.get(check.name)) for check in checks],
        "options": options,
        "ways": TOGETHER,
    }
    return render(request, "releases/list.html", context)


@project_page(COORDINATORS)
def statement(request: HttpRequest, member: Member) -> HttpResponse:
    form = StatementForm(request.POST or None, initial=answers_of(member.project))
    if form.is_valid():
        save_statement(member.project, form.cleaned_data)
        messages.success(request, "Saved. The next release will carry these answers.")
        return redirect("releases", member.project.slug)
    return render(request, "releases/statement.html", {"form": form})
