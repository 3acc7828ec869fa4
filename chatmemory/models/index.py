"""What recall derives from each message. Rows are written in order, so the highest sequence is the progress."""

from django.db import models

from chatmemory.models.conversation import Conversation


class MessageWords(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    sequence = models.PositiveIntegerField()
    traits = models.BinaryField()  # one record of recall.entries.TRAITS
    terms = models.BinaryField()  # 32-bit hashes

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "sequence"], name="words_sequence")]


class MessageVector(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    sequence = models.PositiveIntegerField()
    # A hash of the embedder's name. Inverted, and so negative, in a row that a turn has kept ahead of the order.
    space = models.BigIntegerField()
    vector = models.BinaryField()  # 8 bits a dimension

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "sequence"], name="vector_sequence")]
