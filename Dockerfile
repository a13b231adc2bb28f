FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/tailchase && /opt/tailchase/bin/pip install --no-cache-dir "/source[postgres,ssh]"

FROM python:3.11-slim
COPY --from=build /opt/tailchase /opt/tailchase
# A new volume takes its owner from this folder.
RUN useradd --uid 10001 --home-dir /data --no-create-home tailchase && install -d -o tailchase /data
USER tailchase
WORKDIR /data
VOLUME /data
ENV PATH=/opt/tailchase/bin:$PATH \
    TAILCHASE_HOME=/data \
    TAILCHASE_HOST=0.0.0.0 \
    NUMBA_CACHE_DIR=/data/kernels
# The second is for ssh, which TAILCHASE_SSH_PORT=2222 turns on.
EXPOSE 8765 2222
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-m", "tailchase_server.cli.health"]
CMD ["tailchase-server"]
