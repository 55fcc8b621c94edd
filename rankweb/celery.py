"""The Celery application."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rankweb.settings")

app = Celery("rankweb", include=["experiments.worker.tasks"])
app.set_default()
app.conf.update(
    task_ignore_result=True,  # results live in the store
    task_publish_retry=False,  # a lost message only delays a run until the next sweep
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_lost_wait=1,
    worker_pool_start_method="spawn",  # SQLite forbids carrying a connection across a fork
    worker_proc_alive_timeout=120,
)
if settings.BROKER_URL:
    app.conf["broker_url"] = settings.BROKER_URL
    # Redis reads the first two and RabbitMQ the others. By default a silent broker hangs a launch.
    timeouts = ("socket_connect_timeout", "socket_timeout", "read_timeout", "write_timeout")
    app.conf.broker_transport_options = dict.fromkeys(timeouts, 3) | {"max_retries": 0}
else:
    app.conf["broker_url"] = "store://localhost"
    app.conf.broker_transport = "experiments.queueing.broker:Transport"
