"""The API under /api/v1/. Each route parses, authorises, and calls the use case that its page calls."""

from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from mandram.api import baselines, comments, imports, labelling, people, projects, releases, rounds, sessions
from mandram.api.routes import urls_of

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("projects/<slug:slug>/", include(labelling.urlpatterns)),
    *urls_of(projects, people, imports, comments, rounds, sessions, releases, baselines),
]
