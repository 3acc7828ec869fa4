from django.apps import AppConfig


class ChatLogConfig(AppConfig):
    name = "chatlog"
    verbose_name = "ChatLog"
