from django.conf import settings
from django.urls import include, path

from mandram.pages import (
    account,
    comments,
    imports,
    openid,
    overview,
    people,
    privacy,
    projects,
    rounds,
    signing_in,
    taxonomy,
)
from releases.views.sharing import shared

project_pages = [
    *(
        pattern
        for module in (overview, people, imports, comments, privacy, rounds, taxonomy)
        for pattern in module.urlpatterns
    ),
    *(
        path("", include(f"{app}.views"))
        for app in ("annotation", "adjudication", "releases", "baselines", "baselines.steering")
    ),
]
urlpatterns = [
    path("api/v1/", include("mandram.api")),
    path("p/<slug:slug>/", include(project_pages)),
    path("share/<slug:secret>/", shared, name="shared"),
    *signing_in.urlpatterns,
    *openid.urlpatterns,
    *account.urlpatterns,
    *projects.urlpatterns,
]
handler404 = "mandram.middleware.not_found"
if settings.DEMO:
    urlpatterns.append(path("demo/", include("mandram.demo.roles")))
