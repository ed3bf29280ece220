ARG PYTHON_IMAGE=python:3.11-slim

FROM ${PYTHON_IMAGE} AS build
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --prefix /install --constraint /source/constraints.txt /source

FROM ${PYTHON_IMAGE}
COPY --from=build /install /usr/local
# The user has no entry in /etc/passwd, and may write only to /tmp, where the Pod has a volume.
ENV USER=argosy HOME=/tmp PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1
USER 65532:65532
EXPOSE 8080 9443
ENTRYPOINT ["argosy"]
CMD ["operator", "--address", "0.0.0.0"]
