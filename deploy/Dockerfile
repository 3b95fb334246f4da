# From the repository's root: docker build -f deploy/Dockerfile -t tweetnorm .
# FROM cannot read .python-version, so a test holds this equal to it.
ARG PYTHON_VERSION=3.14
# The full image has a compiler, which Faust needs on ARM.
FROM python:${PYTHON_VERSION} AS build
WORKDIR /src
COPY LICENSE NOTICE README.md constraints.txt pyproject.toml ./
COPY normalizer normalizer
COPY schemas schemas
COPY worker worker
RUN python -m venv --without-pip /opt/tweetnorm
RUN python -m pip --python /opt/tweetnorm install --prefer-binary -c constraints.txt '.[avro]'

FROM python:${PYTHON_VERSION}-slim
COPY --from=build /opt/tweetnorm /opt/tweetnorm
# Probes and Prometheus come from outside the container.
ENV PATH=/opt/tweetnorm/bin:$PATH TWEETNORM_WEB_HOST=0.0.0.0 TWEETNORM_WEB_PORT=6066
USER 10001:10001
EXPOSE 6066
HEALTHCHECK --interval=15s --start-period=30s CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['TWEETNORM_WEB_PORT']), timeout=10); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tweetnorm"]
CMD ["worker"]
