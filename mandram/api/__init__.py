"""The API under /api/v1/. Each route parses, authorises, and calls the use case that its page calls."""

from functools import cache
from typing import Any

from django.urls import include, path
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularJSONAPIView

from mandram.api import baselines, comments, imports, labelling, people, projects, releases, rounds, sessions
from mandram.api.routes import urls_of


@cache
def _schema() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class KeptSchema(SchemaGenerator):
    """It is the same for everyone, and slow to work out."""

    def get_schema(self, *_: Any, **__: Any) -> Any:
        return _schema()


urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(generator_class=KeptSchema), name="api-schema"),
    path("projects/<slug:slug>/", include(labelling.urlpatterns)),
    *urls_of(projects, people, imports, comments, rounds, sessions, releases, baselines),
]
