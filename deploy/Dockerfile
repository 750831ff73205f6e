# From the repository's root:  docker build -f deploy/Dockerfile -t tellstream:0.2.0 .
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
# Optional extras, with commas, such as faust.
ARG EXTRAS=""
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/tellstream \
    && /opt/tellstream/bin/pip install --no-cache-dir -c constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM ${BASE}
# Kernels are compiled for any CPU, so that those compiled here are valid wherever the image runs.
ENV PATH=/opt/tellstream/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/tmp/kernels \
    XDG_CACHE_HOME=/tmp/cache \
    PYTHONUNBUFFERED=1 \
    TELLSTREAM_METRICS_HOST=0.0.0.0 \
    TELLSTREAM_METRICS_PORT=9464
COPY --from=build /opt/tellstream /opt/tellstream
COPY deploy/entrypoint.sh /opt/entrypoint.sh
RUN echo '{"game": "build", "player": "ana", "text": "hi"}' >/tmp/event.jsonl \
    && NUMBA_CACHE_DIR=/opt/kernels tellstream replay /tmp/event.jsonl \
    && chmod -R a+rX /opt/kernels \
    && rm -rf /tmp/event.jsonl /tmp/cache \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp tellstream \
    && install -d -o 10001 -g 10001 /data
USER 10001:10001
WORKDIR /data
EXPOSE 8000 9464
ENTRYPOINT ["/bin/sh", "/opt/entrypoint.sh"]
CMD ["worker"]
