import os
import threading

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.template.loader import get_template
from django.urls import reverse
from django.utils.module_loading import import_string

from corpus.privacy import scrub
from mandram import ASSETS

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mandram.settings")
application = get_wsgi_application()
reverse("health")  # Load the views now, so that the first visitor does not wait for them.


def warm_up() -> None:
    """Likewise what a first preview, job or page needs; but the server need not wait for those."""
    scrub("@Kavi Arasan my name is kavi, see example.com", bool)
    import_string(settings.CELERY_APP).amqp  # noqa: B018
    for path in ASSETS.glob("templates/**/*.html"):
        get_template(path.relative_to(ASSETS / "templates").as_posix())


threading.Thread(target=warm_up, daemon=True).start()
