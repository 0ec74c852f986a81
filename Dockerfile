ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/common.sh scripts/install scripts/
RUN scripts/install build && scripts/install package
COPY . .
RUN scripts/build && strip build/bin/*
# Lists the packages that the programs link to, so that no second list has to be kept.
RUN mkdir debian && touch debian/control && \
    dpkg-shlibdeps -O build/bin/* | sed 's/^shlibs:Depends=//' >build/depends

FROM ${BASE}
COPY --from=build /src/build/depends /tmp/
RUN apt-get update -qq && \
    apt-get satisfy -qqy --no-install-recommends ca-certificates "$(cat /tmp/depends)" && \
    rm -rf /tmp/depends /var/lib/apt/lists/* /var/cache/apt/*
COPY --from=build /src/build/bin/ /usr/local/bin/
USER 65532:65532
RUN goodput-operator --version && goodput-agent --version && kubectl-goodput --version
ENTRYPOINT ["goodput-operator"]
