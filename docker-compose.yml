# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env && docker compose up
# Mandram makes its own secrets in the `home` volume on first start. The web service prints the first account's link.
# Both services share that volume. docs/deployment.md covers TLS, backups, and machines that share no disk.

x-mandram: &mandram
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgresql://mandram:${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}@postgres:5432/mandram
    REDIS_URL: redis://redis:6379/0
    MANDRAM_URL: ${MANDRAM_URL:-http://localhost:8000}
  volumes:
    - home:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-checked: &checked
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 30s

services:
  web:
    <<: *mandram
    command: [mandram, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports:
      - "127.0.0.1:8000:8000"
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *mandram
    command: [mandram, worker]
    healthcheck:
      <<: *checked
      test: [CMD, mandram, worker, --check]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mandram
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mandram]

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      <<: *checked
      test: [CMD, redis-cli, ping]

volumes:
  home:
  postgres:
  redis:
