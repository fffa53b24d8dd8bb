"""The schema of the labelling routes, which check their own bodies because they must be quick."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema

from annotation import api
from corpus.api import TokenAuthentication
from mandram.api.routes import REFUSALS
from mandram.api.shapes import Count, Flag, Id, Number, Text, many, shape, texts


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name, priority = TokenAuthentication, "token", 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token`, a space, the token"}


def _said() -> dict[str, Any]:
    return {"text": Text(), "language": Text(), "speaker": Text()}


Around = shape("Around", **_said(), side=Text(), parent=Flag(), nearby=Flag())
Item = shape(
    "Item", id=Id(), **_said(), title=Text(), more=Flag(), context=many(Around()),
    chosen=texts(required=False), unsure=Flag(required=False), note=Text(required=False),
)  # fmt: skip
Leases = shape(
    "Leases", items=many(Item()), today=Count(), limit=Count(), paused=Flag(), guideline=Count(),
    standing=Text(required=False),
)  # fmt: skip
Vote = shape(
    "Vote", item=Id(), labels=texts(), request_id=Text(required=False, max_length=100), unsure=Flag(required=False),
    note=Text(required=False), seconds=Number(required=False), guideline=Count(required=False),
)  # fmt: skip
Report = shape("Report", item=Id(), language=Text(required=False), personal_data=Flag(required=False))

for view, name, takes, answers, about in (
    (api.consent, "consent", None, shape("Consent", consented=Flag()), "Accepts the content warning."),
    (api.next_items, "next", None, Leases, "Leases a few comments to the caller."),
    (api.vote, "vote", Vote, Leases, "Stores a vote. Repeating a `request_id` is harmless."),
    (api.skip, "skip", shape("Skip", item=Id()), Leases, "Gives a comment back for good."),
    (api.flag, "flag", Report, Leases, "Reports a wrong language, or personal data."),
    (api.context, "context", shape("Span", item=Id(), span=Count(required=False)), Item, "More of a comment's thread."),
):
    extend_schema(name, request=takes, responses={200: answers, **REFUSALS}, description=about, tags=["labelling"])(
        view
    )

urlpatterns = api.urlpatterns
