"""The embedded broker: a kombu transport over a table of the store."""

import json
from contextlib import suppress
from queue import Empty
from typing import Any

from django.db import Error as StoreError
from django.db import connection
from kombu.transport import virtual

from experiments.models import Message

POLL_SECONDS = 0.02


class Channel(virtual.Channel):
    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        Message.objects.create(queue=queue, payload=json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            message = Message.objects.filter(queue=queue).order_by("pk").first()
            if message and message.delete()[0]:
                return json.loads(message.payload)
        except StoreError:
            connection.close()  # the next poll reconnects
        raise Empty

    def _size(self, queue: str) -> int:
        return Message.objects.filter(queue=queue).count()

    def _purge(self, queue: str) -> int:
        return Message.objects.filter(queue=queue).delete()[0]


class Transport(virtual.Transport):
    Channel = Channel
    # On Celery's event loop each pool process has its own pipe. Off it they share one, behind a
    # lock that a killed process would keep for ever.
    implements = virtual.Transport.implements.extend(asynchronous=True)
    driver_type = "sql"
    driver_name = "django"
    connection_errors = (*virtual.Transport.connection_errors, StoreError)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        for channel in self.channels or ():
            with suppress(Empty):
                while True:
                    channel.drain_events()
