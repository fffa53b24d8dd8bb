"""Accounts, invitation links and API tokens. Only digests of links and tokens are stored."""

import hashlib
import secrets
import unicodedata
from collections.abc import Sequence

import regex
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from corpus.access import may_manage_account
from corpus.errors import Refused
from corpus.language import check_code
from corpus.models import Link, Member, Project, Role, Token
from corpus.sql import locked

# Django's own rule for names refuses the vowel signs of Indic scripts.
ALIAS = regex.compile(r"\w[\w .@+'-]{0,59}")


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def check_alias(alias: str) -> str:
    alias = " ".join(unicodedata.normalize("NFKC", alias).split())
    if not ALIAS.fullmatch(alias):
        raise Refused("An alias needs 1 to 60 letters, digits, spaces or . _ - and starts with a letter or digit.")
    return alias


def find_user(alias: str) -> User | None:
    return User.objects.filter(username__iexact=unicodedata.normalize("NFKC", alias.strip())).first()


def check_languages(project: Project, codes: Sequence[str]) -> list[str]:
    """The codes, if they are the project's. One that does not split by language has no use for any."""
    checked = list(dict.fromkeys(map(check_code, codes)))
    if not project.languages:
        return []
    if unknown := [code for code in checked if code not in project.languages]:
        raise Refused(f"{unknown[0]} is not one of this project's languages ({', '.join(project.languages)}).")
    return checked


def add_member(
    project: Project, alias: str, role: str, languages: Sequence[str] = (), by: Member | None = None
) -> Member:
    """Makes the account, if it is new, and its membership. `by` is absent for the operator's command."""
    alias, languages = check_alias(alias), check_languages(project, languages)
    with locked(0):
        user = find_user(alias)
        if user and by and user.memberships.filter(project=project).exists():
            raise Refused(f"{user.username} is already in this project.")
        if user and by and not user.memberships.filter(project__in=_coordinated_by(by)).exists():
            raise Refused(f"The alias {alias} is taken. Choose another.")
        user = user or User.objects.create_user(alias)
        values = {"alias": user.username, "role": role, "languages": languages, "active": True}
        return Member.objects.update_or_create(project=project, user=user, defaults=values)[0]


def _coordinated_by(member: Member) -> QuerySet[Project]:
    return Project.objects.filter(members__user=member.user, members__role=Role.COORDINATOR, members__active=True)


def issue_link(user: User | None, by: Member | None = None) -> str:
    """The path of a new link that sets the account's password. Earlier links stop working."""
    if user and by and not may_manage_account(by, user):
        raise Refused(
            f"{user.username} also works elsewhere on this server, so their link must come from `mandram invite`."
        )
    secret = secrets.token_urlsafe(24)
    with transaction.atomic():
        Link.objects.filter(user=user).delete()
        Link.objects.create(user=user, digest=digest(secret))
    return reverse("join", args=[secret])


def needs_first_account() -> bool:
    return not User.objects.filter(is_staff=True).exists()


def live_link(secret: str) -> Link | None:
    return Link.objects.filter(digest=digest(secret), created__gt=timezone.now() - Link.LIFE).first()


@transaction.atomic
def use_link(link: Link, password: str, alias: str = "") -> User:
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise Refused("This link has just been used.")
    user = link.user or User(username=check_alias(alias), is_staff=True)
    if not link.user and find_user(alias):
        raise Refused(f"The alias {alias} is taken. Choose another.")
    user.set_password(password)
    user.save()
    if not link.user:
        for project in Project.objects.exclude(members__role=Role.COORDINATOR):
            add_member(project, user.username, Role.COORDINATOR)
    return user


def issue_token(alias: str) -> str:
    user = find_user(alias)
    if not user:
        raise Refused(f"There is no account called {alias}. Make one with `mandram invite`.")
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=digest(secret))
    return secret
