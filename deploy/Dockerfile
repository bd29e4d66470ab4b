# One image for all four services and the command line; docker-compose.yml gives each its command.
FROM maven:3.9-eclipse-temurin-17-noble AS build
# For the shim that real programs run under.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
# The checkout may have CRLF or a strict umask. For the other files, Maven's assembly deals with both.
RUN sed -i 's/\r$//' core/programs/src/main/c/build
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn -B -Dquick -Dmaven.test.skip=true -pl dist -am package \
    && mv dist/target/home/rdmasim-* /rdmasim
RUN tr -d '\r' <deploy/as-owner-of >/rdmasim/bin/as-owner-of && chmod 755 /rdmasim/bin/as-owner-of

FROM eclipse-temurin:17-jre-noble
# curl is for the health checks. docker-compose.programs.yml names further packages, for real programs.
ARG PACKAGES=
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl $PACKAGES \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /rdmasim /opt/rdmasim
ENV PATH=/opt/rdmasim/bin:$PATH
# The first run leaves an archive of loaded classes in lib/, which would otherwise be made and lost with each container.
RUN rdmasim run small-storm --out /tmp/first-run && rm -r /tmp/first-run
WORKDIR /work
USER 1000:1000
CMD ["rdmasim", "--help"]
