ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/common.sh scripts/install scripts/
RUN scripts/install build && scripts/install package
COPY . .
RUN scripts/build && scripts/stage /programs build/bin/*

# To use programs that are built already, replace this stage with a folder that scripts/stage has
# filled: docker build --build-context programs=FOLDER .
FROM scratch AS programs
COPY --from=build /programs/ /

FROM ${BASE}
COPY --from=programs /depends /tmp/
RUN apt-get update -qq && \
    apt-get satisfy -qqy --no-install-recommends ca-certificates "$(cat /tmp/depends)" && \
    rm -rf /tmp/depends /var/lib/apt/lists/* /var/cache/apt/*
COPY --from=programs /bin/ /usr/local/bin/
USER 65532:65532
RUN for program in /usr/local/bin/*; do "$program" --version || exit; done
ENTRYPOINT ["goodput-operator"]
