from django.urls import path

from soulmates.pages import art, views

urlpatterns = [
    path("cast/", views.cast_list, name="cast"),
    path("cast/tones.css", art.tones, name="tones"),
    path("cast/<slug:slug>/<slug:emotion>.svg", art.portrait, name="cast-portrait"),
    path("cast/<slug:slug>/meet/", views.meet, name="meet"),
    path("soulmates/", views.soulmate_list, name="soulmate-list"),
    path("soulmates/new/", views.new, name="soulmate-new"),
    path("soulmates/from-card/", views.card_import, name="soulmate-import"),
    path("soulmates/<int:soulmate_id>/", views.chat, name="chat"),
    path("soulmates/<int:soulmate_id>/profile/", views.profile, name="profile"),
    path("soulmates/<int:soulmate_id>/memory/", views.memory, name="memory"),
    path("soulmates/<int:soulmate_id>/edit/", views.edit, name="soulmate-edit"),
    path("soulmates/<int:soulmate_id>/files/", views.files, name="files"),
    path("quick/", views.quick_list, name="quick-list"),
    path("quick/new/", views.quick_chat, name="quick-new"),
    path("quick/off-the-record/", views.quick_chat, {"off_record": True}, name="quick-off-record"),
    path("quick/<uuid:conversation_id>/", views.quick_chat, name="quick-chat"),
    path("settings/", views.preferences, name="settings"),
]
