from django.urls import path

from aifriends.privacy import api, views

urlpatterns = [
    path("privacy/", views.privacy, name="privacy"),
    path("privacy/erase/", views.erase, name="erase"),
    path("privacy/receipts/<uuid:receipt_id>/", views.receipt, name="erasure-receipt"),
    path("api/players/me/export", api.Export.as_view(), name="export"),
    path("api/erasures/<uuid:receipt_id>", api.Receipt.as_view()),
]
