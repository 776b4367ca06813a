from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

from menshen import lockout
from moderation.views import errors, home

admin.autodiscover()
handler500 = errors.server_error

urlpatterns = [
    path("", include("moderation.api.urls")),
    path("api/docs", TemplateView.as_view(template_name="api_docs.html"), name="api_docs"),
    path("api/openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
    path("", include("moderation.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("admin/", home.home),  # the sidebar does the job of the admin's index
    path("admin/login/", lockout.sign_in),
    path("admin/", admin.site.urls),
]
