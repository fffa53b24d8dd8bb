from django.conf import settings
from django.urls import include, path

from mandram.pages import accounts, comments, imports, overview, people, privacy, projects, rounds, taxonomy
from releases.views.sharing import shared

project_pages = [
    *(
        pattern
        for module in (overview, people, imports, comments, privacy, rounds, taxonomy)
        for pattern in module.urlpatterns
    ),
    *(path("", include(f"{app}.views")) for app in ("annotation", "adjudication", "releases", "baselines")),
]
urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include("annotation.api")),
    path("p/<slug:slug>/", include(project_pages)),
    path("share/<slug:secret>/", shared, name="shared"),
    *accounts.urlpatterns,
    *projects.urlpatterns,
]
if settings.DEMO:
    urlpatterns.append(path("demo/", include("mandram.demo.roles")))
