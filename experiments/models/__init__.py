"""The store."""

from experiments.models.accounts import ApiToken, SignInKey
from experiments.models.blobs import Blob, Chunk
from experiments.models.datasets import Dataset
from experiments.models.library import Poset, ReferenceRanking
from experiments.models.runs import Experiment, Run, Status
from experiments.models.workers import Message, Worker

__all__ = [
    "ApiToken",
    "Blob",
    "Chunk",
    "Dataset",
    "Experiment",
    "Message",
    "Poset",
    "ReferenceRanking",
    "Run",
    "SignInKey",
    "Status",
    "Worker",
]
