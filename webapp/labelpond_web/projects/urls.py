from django.contrib.auth.views import LogoutView, PasswordChangeView
from django.urls import path

from labelpond_web.projects.views import accounts, members, projects, setup, single_sign_on
from labelpond_web.projects.views.signin import SignIn

change_password = PasswordChangeView.as_view(
    template_name="projects/password.html", success_url="/"
)

urlpatterns = [
    path("", projects.home, name="home"),
    path("setup/<token>/", setup.create_owner, name="setup"),
    path("login/", SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("login/sso/", single_sign_on.start, name="sso-start"),
    path("login/sso/finish/", single_sign_on.finish, name="sso-finish"),
    path("account/", accounts.account, name="account"),
    path("join/<secret>/", members.join, name="join"),
    path("reset/<uidb64>/<token>/", accounts.ResetPassword.as_view(), name="reset-password"),
    path("account/password/", change_password, name="change-password"),
    path("account/tokens/", accounts.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("accounts/", accounts.accounts, name="accounts"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("projects/<int:project_id>/settings/", projects.project_settings, name="project-settings"),
    path("projects/<int:project_id>/members/", members.members, name="members"),
    path("projects/<int:project_id>/activity/", projects.activity, name="activity"),
    path(
        "projects/<int:project_id>/activity.csv", projects.export_activity, name="export-activity"
    ),
    path("members/<int:membership_id>/", members.change_member, name="change-member"),
    path(
        "invitations/<int:invitation_id>/revoke/",
        members.revoke_invitation,
        name="revoke-invitation",
    ),
]
