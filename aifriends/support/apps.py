from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class SupportConfig(AppConfig):
    name = "aifriends.support"
    default = True


class DeskAdminConfig(admin_apps.AdminConfig):
    default = False
