from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

urlpatterns = [
    path("", LoginView.as_view(), name="account"),
    path("sign-in", LoginView.as_view(), name="sign-in"),
    path("sign-up", LoginView.as_view(), name="sign-up"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
]
