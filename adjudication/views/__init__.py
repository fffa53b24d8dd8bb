from adjudication.views import disputes, session

urlpatterns = [*disputes.urlpatterns, *session.urlpatterns]
