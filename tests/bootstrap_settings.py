SECRET_KEY = "x"
USE_TZ = True
INSTALLED_APPS = ["chatmemory"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
