from baselines.views import explaining, training

urlpatterns = [*training.urlpatterns, *explaining.urlpatterns]
