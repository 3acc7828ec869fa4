from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "aifriends"
    verbose_name = "AI Friends"

    def ready(self) -> None:
        import_module("aifriends.celery")  # so that shared tasks use this app's broker
        import_module("aifriends.serving.secret_key")  # registers its check
