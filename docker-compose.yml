# The team deployment. See docs/deployment.md.
name: labelpond

x-labelpond: &labelpond
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://labelpond:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}@postgres/labelpond
    REDIS_URL: redis://redis:6379/0
    LABELPOND_URL: ${LABELPOND_URL:-http://localhost:8000}
  volumes:
    - data:/data

services:
  web:
    <<: *labelpond
    command: labelpond serve --host 0.0.0.0 --no-worker
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *labelpond
    command: labelpond worker
    depends_on:
      web: { condition: service_healthy } # it migrates the database
    healthcheck:
      test: [CMD, labelpond, worker, --check]
      interval: 60s
      start_period: 60s

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: labelpond
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, labelpond]
      interval: 5s

volumes:
  data:
  postgres:
  redis:
