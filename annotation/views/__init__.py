from annotation.views import agreement, instructing, managing, onboarding, working

urlpatterns = [
    each for module in (working, onboarding, instructing, managing, agreement) for each in module.urlpatterns
]
