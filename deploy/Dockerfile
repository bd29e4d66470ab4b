# One image for all four services and the command line; docker-compose.yml gives each its command.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn -B -Dquick -Dmaven.test.skip=true -pl dist -am package \
    && mv dist/target/home/rdmasim-* /rdmasim

FROM eclipse-temurin:17-jre
# For the health checks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /rdmasim /opt/rdmasim
ENV PATH=/opt/rdmasim/bin:$PATH
WORKDIR /work
USER 1000:1000
CMD ["rdmasim", "--help"]
