"""Big values, in chunks, so that no single write holds the store for long."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Blob(models.Model):
    """Written loose, then attached in one short transaction. The sweeper deletes old loose ones."""

    name = models.CharField(max_length=255)
    created = models.DateTimeField(default=timezone.now, editable=False)
    uploader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    dataset = models.ForeignKey("Dataset", models.CASCADE, null=True, related_name="blobs")
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="blobs")

    def __str__(self) -> str:
        return self.name


class Chunk(models.Model):
    blob = models.ForeignKey(Blob, models.CASCADE, related_name="chunks")
    data = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"chunk {self.pk}"
