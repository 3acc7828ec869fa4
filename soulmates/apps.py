from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SoulmatesConfig(AppConfig):
    name = "soulmates"
    verbose_name = _("Soulmates")
