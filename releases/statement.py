"""The part of a data statement that only people can answer. A question left blank is shown as not stated."""

from collections.abc import Mapping
from typing import Any

from django import forms

from corpus.errors import Refused
from corpus.forms import checked
from corpus.models import Project
from releases.models import Statement

# By their ids on Hugging Face; in capitals they are SPDX ids.
LICENCES = {
    "cc-by-4.0": "https://creativecommons.org/licenses/by/4.0/",
    "cc-by-sa-4.0": "https://creativecommons.org/licenses/by-sa/4.0/",
    "cc-by-nc-4.0": "https://creativecommons.org/licenses/by-nc/4.0/",
    "cc-by-nc-sa-4.0": "https://creativecommons.org/licenses/by-nc-sa/4.0/",
    "cc-by-nc-nd-4.0": "https://creativecommons.org/licenses/by-nc-nd/4.0/",
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
}
# The open questions: each one's heading on the card, and how the form asks it.
QUESTIONS = {
    "purpose": ("Why it was made", "What question is the corpus meant to answer?"),
    "collection": ("How the comments were chosen", "Which videos, accounts or search terms, and why those?"),
    "speakers": ("Who wrote the comments", "What is known of their region, dialect and community?"),
    "annotators": ("How the annotators were found and treated", "Recruitment, training, pay and support. Name nobody."),
    "ethics": ("Ethical review", "Who reviewed the study, and under what reference?"),
    "biases": ("Known biases and limits", "Whose comments, or which kinds of abuse, are missing?"),
    "uses": ("Intended uses", "What it is fit for, and what it must not be used for."),
    "funding": ("Funding", "Who paid for the work?"),
    "terms": ("Further terms", "Added to the ethical terms that a researcher accepts before downloading."),
}


def _lines(label: str, hint: str, rows: int = 3) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, help_text=hint, required=False, max_length=5000, widget=widget)


class StatementForm(forms.Form):
    title = forms.CharField(required=False, max_length=200, help_text="As it should be cited. Blank for the project's.")
    authors = _lines("Authors", "One a line. A person as “Family name, Given names”; a group by its name.")
    contact = forms.CharField(required=False, max_length=200, help_text="Where to ask for a comment to be erased.")
    licence = forms.ChoiceField(
        required=False,
        choices=[("", "Not decided"), ("other", "Only the ethical terms"), *((key, key.upper()) for key in LICENCES)],
        error_messages={"invalid_choice": f"It must be one of {', '.join(LICENCES)}, or other."},
        help_text="For your labels. The platform's terms may forbid sharing the comments' text.",
    )
    url = forms.URLField(
        label="Web address or DOI link",
        required=False,
        max_length=500,
        assume_scheme="https",
        help_text="If it has one.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= {name: _lines(*words) for name, words in QUESTIONS.items()}


def answers_of(project: Project) -> dict[str, str]:
    return Statement.objects.filter(project=project).values_list("answers", flat=True).first() or {}


def save_statement(project: Project, answers: Mapping[str, Any]) -> dict[str, str]:
    form = StatementForm(answers)
    if unknown := sorted(answers.keys() - form.fields.keys()):
        raise Refused(f"A data statement has no question {unknown[0]}; they are {', '.join(form.fields)}.")
    if odd := [name for name, answer in answers.items() if not isinstance(answer, str)]:
        raise Refused(f"The answer to {odd[0]} must be text.")
    given = {name: answer.replace("\r\n", "\n") for name, answer in checked(form).items() if answer}
    Statement.objects.update_or_create(project=project, defaults={"answers": given})
    return given


def unanswered(answers: Mapping[str, str]) -> list[str]:
    return [name for name in ("authors", "contact", "licence", *QUESTIONS) if name not in answers and name != "terms"]


def authors_of(answers: Mapping[str, str]) -> list[tuple[str, str]]:
    """A family name and given names for each person; a name and "" for each group."""
    lines = (line.partition(",") for line in answers.get("authors", "").splitlines() if line.strip(", \t"))
    return [(name.strip(), given.strip()) if name.strip() else (given.strip(), "") for name, _, given in lines]
