from django.urls import path

from aifriends.privacy import api

urlpatterns = [
    path("api/players/me/export", api.Export.as_view(), name="export"),
    path("api/erasures/<uuid:receipt_id>", api.Receipt.as_view()),
]
