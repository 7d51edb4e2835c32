# One image for the master, the workers and the benchmark. The context is the project's root.
# What changes least comes first, and BuildKit's caches keep Cargo's and Maven's dependencies.

FROM debian:bookworm AS runtime
RUN apt-get update && apt-get install --yes --no-install-recommends \
      iproute2 openjdk-17-jre-headless procps python3 \
    && rm -r /var/lib/apt/lists \
    && ln -s /usr/lib/jvm/java-17-openjdk-* /opt/jre

FROM runtime AS tools
RUN apt-get update && apt-get install --yes --no-install-recommends \
      maven openjdk-17-jdk-headless python3-pip python3-setuptools
ENV MAVEN_OPTS="-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
WORKDIR /src

# PyPI's pyspark is a whole Spark release.
FROM tools AS spark
RUN pip install --no-cache-dir --no-deps --no-compile --target /pypi pyspark==4.0.1 tpchgen-cli==2.0.2

FROM tools AS hadoop
COPY tests/cluster/hadoop/pom.xml hadoop.xml
COPY tests/cluster/frameworks/pom.xml tez.xml
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --file hadoop.xml -Dinto=/hadoop -DincludeScope=runtime \
      validate dependency:copy-dependencies \
    && mvn --batch-mode --quiet --file tez.xml -DoutputDirectory=/tez dependency:copy-dependencies

FROM tools AS jars
COPY pom.xml .
COPY java-shim java-shim
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --file java-shim/pom.xml -Dmaven.test.skip package
COPY tests/kit tests/kit
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --file tests/kit/pom.xml -Dmaven.test.skip package

FROM rust:1.95-slim-bookworm AS engine
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY rust-core rust-core
# Cargo goes by the files' times, and the cache may be from a checkout with later ones.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,id=frugal-target,target=/src/target,sharing=locked \
    find rust-core -name '*.rs' -exec touch {} + \
    && cargo build --release --locked -p frugal-jni -p frugal-cli \
    && cp target/release/libfrugal.so target/release/frugal .

FROM docker:28-cli AS docker

FROM runtime
ENV JAVA_HOME=/opt/jre HADOOP_HOME=/opt/hadoop HADOOP_CONF_DIR=/opt/hadoop/conf \
    SPARK_HOME=/opt/spark SPARK_CONF_DIR=/opt/hadoop/conf TEZ_HOME=/opt/tez \
    PATH=/opt/hadoop/bin:/opt/spark/bin:/opt/frugal:$PATH
COPY --from=docker /usr/local/bin/docker /usr/local/bin/
COPY --from=docker /usr/local/libexec/docker/cli-plugins/docker-compose /usr/local/libexec/docker/cli-plugins/
COPY --from=spark /pypi/pyspark /opt/spark
COPY --from=spark /pypi/bin/tpchgen-cli /usr/local/bin/
COPY --from=hadoop /tez /opt/tez
COPY --from=hadoop /hadoop/dependency /opt/hadoop/lib
COPY --from=hadoop /hadoop/pages /opt/hadoop/pages
COPY --from=hadoop /hadoop/hadoop-mapreduce-examples.jar /opt/hadoop/examples.jar
COPY docker/image /opt/hadoop
# A checkout on Windows may have CRLF line ends and no execute bits.
RUN sed -i 's/\r$//' /opt/hadoop/bin/* && chmod +x /opt/hadoop/bin/* \
    && ln -s hadoop /opt/hadoop/bin/hdfs && ln -s hadoop /opt/hadoop/bin/yarn
COPY --from=engine /src/libfrugal.so /src/frugal /opt/frugal/
COPY --from=jars /src/java-shim/target/frugal-yarn.jar /opt/frugal/
COPY --from=jars /src/tests/kit/target/lib /opt/bench
VOLUME /data
WORKDIR /opt/hadoop
CMD ["machine", "boot"]
