from django.urls import path

from aifriends.support.api import Reports

urlpatterns = [path("api/reports", Reports.as_view(), name="api-reports")]
