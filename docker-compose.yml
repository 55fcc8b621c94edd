# Put POSTGRES_PASSWORD in a file named .env first; see docs/deployment.md.
x-rankweb: &rankweb
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://rankweb:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/rankweb
    CELERY_BROKER_URL: redis://redis:6379/0
    RANKWEB_URL: ${RANKWEB_URL:-http://127.0.0.1:8000}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  migrate:
    <<: *rankweb
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
    volumes: ["web:/data"]

  web:
    <<: *rankweb
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *rankweb
    command: [worker]
    volumes: ["worker:/data"]
    healthcheck:
      test: [CMD-SHELL, 'find "$$RANKWEB_HOME/worker-alive" -mmin -1 | grep -q .']
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rankweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, rankweb]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # messages only wake workers, so none needs keeping
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  web:
  worker:
  postgres:
