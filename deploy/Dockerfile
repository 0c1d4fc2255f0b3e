# One image for every part but PostgreSQL. Build it from the repository's root:
#   docker build --file deploy/Dockerfile --tag causal-tasks:0.2.0 .
FROM python:3.11.13-slim-bookworm

WORKDIR /app
COPY deploy/requirements.txt ./
RUN pip install --no-cache-dir --requirement requirements.txt

COPY pyproject.toml README.md source/
COPY causal_tasks source/causal_tasks
COPY flows source/flows
COPY deploy/healthy.py ./
RUN pip install --no-cache-dir --no-deps ./source \
    && rm -r source \
    && useradd --uid 10001 --create-home causal \
    && install --directory --owner causal /store

# Prefect's own commands would report usage. Its UI and numba need folders they can write in.
ENV DO_NOT_TRACK=1 \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false \
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS=false \
    PREFECT_HOME=/home/causal/prefect \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/home/causal/ui \
    NUMBA_CACHE_DIR=/home/causal/kernels \
    PYTHONUNBUFFERED=1

USER 10001
WORKDIR /home/causal
CMD ["causal", "--help"]
