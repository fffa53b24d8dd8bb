import os
import threading

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from corpus.privacy import scrub

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mandram.settings")
application = get_wsgi_application()
reverse("health")  # Load the views now, so that the first visitor does not wait for them.
# Likewise the scrubber's word lists, for the first preview or note; but the server need not wait for those.
threading.Thread(target=scrub, args=["@Kavi Arasan my name is kavi, see example.com", bool], daemon=True).start()
