from django.urls import path

from aifriends.players.forms import EmailForm, PasswordChangeForm
from aifriends.players.views import credentials, entering, resetting

urlpatterns = [
    path("", credentials.account, name="account"),
    path(
        "password", credentials.change, {"page": "password", "form_class": PasswordChangeForm}, name="change-password"
    ),
    path("email", credentials.change, {"page": "email", "form_class": EmailForm}, name="change-email"),
    path("tokens/<int:token_id>/revoke", credentials.revoke_token, name="revoke-token"),
    path("sign-in", entering.SignIn.as_view(), name="sign-in"),
    path("sign-up", entering.SignUp.as_view(), name="sign-up"),
    path("sign-out", entering.sign_out, name="sign-out"),
    path("reset", resetting.ask_for_link, name="reset-password"),
    path("reset/<uidb64>/<token>", resetting.NewPassword.as_view(), name="new-password"),
]
