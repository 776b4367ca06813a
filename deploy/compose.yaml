# The scaled mode on one host. Secrets and settings go in .env beside this file; see docs/deployment.md.
name: menshen

x-menshen: &menshen
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    DATABASE_URL: postgres://menshen:${POSTGRES_PASSWORD:?set it in .env}@postgres/menshen
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    MENSHEN_SECRET_KEY: ${MENSHEN_SECRET_KEY:?set it in .env}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # it rotates

x-process: &process
  <<: *menshen
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_started

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: menshen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=menshen]
      interval: 3s
      retries: 40

  redis:
    image: redis:7
    # It only carries wake-ups, so it keeps nothing on disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    restart: unless-stopped

  migrate:
    <<: *menshen
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *process
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 10s
      start_period: 2m

  scoring:
    <<: *process
    command: [worker, scoring]

  training:
    <<: *process
    command: [worker, training]

  delivery:
    <<: *process
    command: [worker, delivery]

  beat:
    <<: *process
    command: [beat]

volumes:
  postgres:
