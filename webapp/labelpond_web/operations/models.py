from django.db import models


class Installation(models.Model):
    """The one row that ties this database to its LABELPOND_HOME, which holds the same id."""

    id = models.CharField(max_length=32, primary_key=True)

    def __str__(self) -> str:
        return self.id
