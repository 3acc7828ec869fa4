from django.urls import include, path

from soulmates.api import chat, memory, quick, soulmates

of_one_soulmate = [
    path("card", soulmates.CardExport.as_view()),
    path("portrait", soulmates.PortraitView.as_view(), name="portrait"),
    path("start-over", soulmates.StartOver.as_view()),
    path("chat/logs", chat.Logs.as_view()),
    path("chat/last", chat.LastTurn.as_view()),
    path("chat/opener", chat.Opener.as_view()),
    path("chat/import", chat.HistoryImport.as_view()),
    path("chat/export", chat.HistoryExport.as_view()),
    path("turns/<int:turn_id>/stream", chat.PickUp.as_view()),
    path("turns/<int:turn_id>/memory", memory.TurnMemory.as_view()),
    path("memory", memory.Memory.as_view()),
    path("memory/facts", memory.Facts.as_view()),
    path("memory/facts/<int:fact_id>", memory.OneFact.as_view()),
    path("memory/summary", memory.SummaryView.as_view()),
    path("memory/restore", memory.Restore.as_view()),
]

urlpatterns = [
    path("chat/stream", chat.ChatStream.as_view()),
    path("chat", chat.Chat.as_view()),
    path("chat/regenerate", chat.Regenerate.as_view()),
    path("chat/regenerate/stream", chat.RegenerateStream.as_view()),
    path("chat/soulmate", quick.QuickChat.as_view()),
    path("chat/soulmate/stream", quick.QuickStream.as_view()),
    path("chat/soulmate/sessions", quick.Sessions.as_view()),
    path("chat/soulmate/sessions/<str:conversation_id>", quick.Session.as_view()),
    path("chat/soulmate/sessions/<str:conversation_id>/logs", quick.SessionLogs.as_view()),
    path("soulmates", soulmates.Soulmates.as_view()),
    path("soulmates/import", soulmates.CardImport.as_view()),
    path("soulmates/<int:soulmate_id>", soulmates.OneSoulmate.as_view()),
    path("soulmates/<int:soulmate_id>/", include(of_one_soulmate)),
]
