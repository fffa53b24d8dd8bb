from django.urls import path

from releases.views import freezing, reading, sharing
from releases.views.reading import release_of

__all__ = ["release_of", "urlpatterns"]

urlpatterns = [
    path("releases/", freezing.releases, name="releases"),
    path("releases/statement/", freezing.statement, name="statement"),
    path("releases/compare/", reading.comparison, name="compare"),
    path("releases/<int:version>/", reading.release_page, name="release"),
    path("releases/<int:version>/download/", reading.download, name="download"),
    path("releases/<int:version>/sharing/", sharing.shares, name="sharing"),
]
