from celery.signals import task_success
from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import post_migrate


class SupportConfig(AppConfig):
    name = "aifriends.support"
    default = True

    def ready(self) -> None:
        from aifriends.support import jobs, roles

        post_migrate.connect(roles.create_groups, sender=self)
        user_logged_in.connect(roles.limit_staff_session)
        task_success.connect(jobs.record_success)


class DeskAdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "aifriends.support.site.Desk"
