"""Accounts, invitation links and API tokens. Only digests of links and tokens are stored."""

import hashlib
import secrets
import unicodedata
from collections.abc import Sequence

import regex
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from corpus import ledger
from corpus.access import may_manage_account
from corpus.attempts import forgive
from corpus.audit_log import record
from corpus.errors import Refused
from corpus.language import check_code
from corpus.models import Event, Identity, Link, Member, Project, Role
from corpus.projects import hasher_for
from corpus.sql import locked
from corpus.two_factor import end_two_factor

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
    alias = unicodedata.normalize("NFKC", alias.strip())
    if exact := User.objects.filter(username=alias).first():
        return exact
    # Compared here, because SQLite ignores case only in ASCII.
    names = User.objects.order_by("pk").values_list("pk", "username")
    return User.objects.filter(pk=next((pk for pk, name in names if name.casefold() == alias.casefold()), 0)).first()


def known_user(alias: str) -> User:
    if not (user := find_user(alias)):
        raise Refused(f"There is no account called {alias}. Make one with `mandram invite`.")
    return user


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
        member = Member.objects.update_or_create(project=project, user=user, defaults=values)[0]
        record_role(member)
    return member


def record_role(member: Member) -> None:
    alias = ledger.digest(hasher_for(member.project), member.alias)
    ledger.record(member.project, ledger.MEMBER, about=[alias], role=member.role, active=member.active)
    standing = f"is now {member.role}" if member.active else "has left"
    record(member.project_id, Event.Action.ROLE, f"{member.alias} {standing}")


def _coordinated_by(member: Member) -> QuerySet[Project]:
    return Project.objects.filter(members__user=member.user, members__role=Role.COORDINATOR, members__active=True)


def issue_link(user: User | None, by: Member | None = None) -> str:
    """The path of a new link that sets the account's password. Earlier links stop working."""
    if user and by and not may_manage_account(by, user):
        raise Refused(
            f"{user.username} coordinates, or also works elsewhere here. Their link must come from `mandram recover`."
        )
    secret = secrets.token_urlsafe(24)
    with transaction.atomic():
        Link.objects.filter(user=user).delete()
        Link.objects.create(user=user, issuer=by, digest=digest(secret))
        if user:
            _record_everywhere(user, f"Made a password link for {user.username}")
    # Loading every page's view would take a command longer than all the rest.
    return reverse("join", settings.SIGN_IN_URLCONF, [secret])


def _record_everywhere(user: User, detail: str) -> None:
    projects: list[int | None] = list(user.memberships.values_list("project", flat=True))
    for project in projects or [None]:
        record(project, Event.Action.ACCOUNT, detail)


def change_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save()
    Link.objects.filter(user=user).delete()


def needs_first_account() -> bool:
    return not User.objects.filter(is_staff=True).exists()


def live_link(secret: str) -> Link | None:
    link = Link.objects.filter(digest=digest(secret), created__gt=timezone.now() - Link.LIFE).first()
    # Its maker may have left since, or the person may have joined a project that is not the maker's.
    return None if link and link.user and link.issuer and not may_manage_account(link.issuer, link.user) else link


@transaction.atomic
def use_link(link: Link, password: str, alias: str = "") -> User:
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise Refused("This link has just been used.")
    user = link.user or User(username=check_alias(alias), is_staff=True)
    if not link.user and find_user(alias):
        raise Refused(f"The alias {alias} is taken. Choose another.")
    if link.user and user.has_usable_password():
        # Whoever else had the account may have left themselves a way back in.
        revoke_tokens(user)
        disconnect_identity(user)
        end_two_factor(user)
        _record_everywhere(user, f"A link was used to recover the account of {user.username}")
    change_password(user, password)
    forgive(user.username)
    if not link.user:
        for project in Project.objects.exclude(members__role=Role.COORDINATOR):
            add_member(project, user.username, Role.COORDINATOR)
    return user


def issue_token(user: User, name: str) -> str:
    secret, name = secrets.token_hex(24), " ".join(name.replace("\0", "").split())[:100]
    user.tokens.create(digest=digest(secret), name=name)
    record(None, Event.Action.ACCOUNT, f"Made an API token for {user.username}")
    return secret


def revoke_tokens(user: User, only: int | None = None) -> int:
    tokens = user.tokens.all() if only is None else user.tokens.filter(pk=only)
    if digests := list(tokens.values_list("digest", flat=True)):
        ledger.record(None, ledger.TOKEN, about=digests)
    if revoked := tokens.delete()[0]:
        record(None, Event.Action.ACCOUNT, f"Revoked {revoked} of the API tokens of {user.username}")
    return revoked


def _identity(issuer: str, subject: str) -> str:
    return salted_hmac("identity", f"{issuer}\0{subject}", settings.HASH_KEY, algorithm="sha256").hexdigest()


def user_with_identity(issuer: str, subject: str) -> User | None:
    return User.objects.filter(identity__digest=_identity(issuer, subject), is_active=True).first()


def connect_identity(user: User, issuer: str, subject: str) -> None:
    with locked(0):
        if Identity.objects.filter(digest=_identity(issuer, subject)).exclude(user=user).exists():
            raise Refused(_("That is already connected to another account here."))
        Identity.objects.update_or_create(user=user, defaults={"digest": _identity(issuer, subject)})
        record(None, Event.Action.ACCOUNT, f"Connected {user.username} to the OpenID provider")


def disconnect_identity(user: User) -> None:
    if Identity.objects.filter(user=user).delete()[0]:
        record(None, Event.Action.ACCOUNT, f"Disconnected {user.username} from the OpenID provider")
