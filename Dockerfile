# Debian 12, Ubuntu 24.04 or later. It only builds; the image takes from it the libraries that tensord links.
ARG BASE=debian:12-slim

FROM $BASE AS build
WORKDIR /src
COPY scripts/common.sh scripts/
RUN bash -euc 'source scripts/common.sh; install_packages_for build'
COPY . .
RUN bash -euc 'source scripts/common.sh; configure; build tensord'
RUN docker/assemble-root build/tensord /image

FROM scratch
COPY --from=build /image /
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
ENV PATH=/usr/bin \
    TENSORD_HOST=0.0.0.0 \
    TENSORD_DRAIN_SECONDS=5 \
    TENSORD_PIPELINES=/etc/tensord/pipelines
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["/usr/bin/tensord", "health"]
ENTRYPOINT ["/usr/bin/tensord"]
