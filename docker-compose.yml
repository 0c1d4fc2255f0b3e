# The service in containers. docs/deployment.md explains the variables.

x-causal: &causal
  image: causal-tasks:0.2.0
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-health: &health
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 2m

x-password: &password ${PREFECT_SERVER_API_AUTH_STRING:?set it to user:password}
x-database-password: &database-password ${POSTGRES_PASSWORD:?set it to a password for the database}
x-data: &data ${CAUSAL_DATA:-./examples}:/data:ro

services:
  postgres:
    image: postgres:15.14-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: *database-password
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, prefect]

  prefect:
    <<: *causal
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_SERVER_API_AUTH_STRING: *password
      PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED: "true"
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: ""
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: *database-password
      PREFECT_SERVER_UI_API_URL: /api
    ports: ["127.0.0.1:${CAUSAL_PORT:-4200}:4200"]
    networks: [database, default]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python, /app/healthy.py, "http://127.0.0.1:4200/api/ready"]

  runner:
    <<: *causal
    command: causal serve ${CAUSAL_CONFIG:-} --home /home/causal/service
    working_dir: /data
    environment:
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_UI_URL: http://127.0.0.1:${CAUSAL_PORT:-4200}
      PREFECT_SERVER_API_AUTH_STRING: *password
      PREFECT_RUNNER_SERVER_ENABLE: "true"
      PREFECT_RUNNER_SERVER_HOST: 127.0.0.1
      PREFECT_RUNNER_SERVER_PORT: "8080"
      CAUSAL_SCHEDULER: tcp://scheduler:8786
      CAUSAL_STORE: /store
      CAUSAL_REPORTS_URL: http://127.0.0.1:${CAUSAL_REPORTS_PORT:-4201}
    volumes: [*data, "store:/store"]
    networks: [default, cluster]
    stop_grace_period: 30s
    depends_on:
      prefect: { condition: service_healthy }
      scheduler: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python, /app/healthy.py, "http://127.0.0.1:8080/health"]

  reports:
    <<: *causal
    command: causal reports /store --host 0.0.0.0 --port 4201
    environment:
      PREFECT_SERVER_API_AUTH_STRING: *password
    volumes: ["store:/store:ro"]
    ports: ["127.0.0.1:${CAUSAL_REPORTS_PORT:-4201}:4201"]
    healthcheck:
      <<: *health
      test: [CMD, python, /app/healthy.py, "http://127.0.0.1:4201/_health"]

  # A scheduler runs whatever it is sent, so no port of Dask's is published.
  scheduler:
    <<: *causal
    command: dask scheduler --host 0.0.0.0 --port 8786 --no-dashboard --dashboard-address 127.0.0.1:8787
    networks: [cluster]
    healthcheck:
      <<: *health
      test: [CMD, python, /app/healthy.py, "http://127.0.0.1:8787/health"]

  worker:
    <<: *causal
    command: >-
      dask worker tcp://scheduler:8786 --host 0.0.0.0 --nthreads ${CAUSAL_WORKER_THREADS:-2}
      --memory-limit ${CAUSAL_WORKER_MEMORY:-4GiB} --no-dashboard --dashboard-address 127.0.0.1:8790
    volumes: [*data]
    networks: [cluster]
    depends_on:
      scheduler: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python, /app/healthy.py, "http://127.0.0.1:8790/health"]

networks:
  cluster:
  database:
    internal: true

volumes:
  database:
  store:
