from django.urls import path

from labelpond_web.comparisons import views

urlpatterns = [path("datasets/<int:dataset_id>/compare/", views.compare, name="compare")]
