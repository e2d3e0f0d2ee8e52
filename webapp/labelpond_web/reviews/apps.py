from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "labelpond_web.reviews"

    def ready(self) -> None:
        from labelpond_web.jobs.lifecycle import job_ended
        from labelpond_web.jobs.sweep import swept
        from labelpond_web.reviews import notices

        job_ended.connect(notices.on_job_ended)
        swept.connect(notices.queue_emails)
