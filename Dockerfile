FROM mambaorg/micromamba:2 AS engines
# Add terraform or terragrunt if your code needs them.
ARG ENGINES="opentofu=1.11.5"
RUN micromamba create --yes --prefix /tmp/engines --channel conda-forge --always-copy $ENGINES

FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/trueup \
    && /opt/trueup/bin/pip install --no-cache-dir -c /source/constraints.txt '/source[server]'

FROM python:3.11-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 trueup \
    && git config --system --add safe.directory /estate \
    && install -d -o trueup /estate /estate/.trueup /home/trueup/.cache
COPY --from=engines /tmp/engines /opt/engines
COPY --from=build /opt/trueup /opt/trueup
ENV PATH=/opt/trueup/bin:$PATH:/opt/engines/bin
# By number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /estate
EXPOSE 8080
ENTRYPOINT ["trueup"]
CMD ["serve", "--host", "0.0.0.0"]
