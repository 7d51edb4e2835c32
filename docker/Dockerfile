# One image for the master and the workers. The context is the project's root.
# A source written as `dis[t]` is a pattern, so COPY goes on when it is absent.
ARG RUST_IMAGE=rust:1-bookworm
ARG MAVEN_IMAGE=maven:3.9-eclipse-temurin-17
ARG JRE_IMAGE=eclipse-temurin:17-jre-noble

# Hadoop as jars from Maven Central, unless docker/engine has fetched them.
FROM ${MAVEN_IMAGE} AS hadoop
COPY tests/cluster/hadoop/pom.xml target/docker/hadoo[p] /hadoop/
RUN [ -d /hadoop/dependency ] || mvn --batch-mode --quiet --file /hadoop/pom.xml \
      -Dinto=/hadoop -DincludeScope=runtime validate dependency:copy-dependencies

FROM ${RUST_IMAGE} AS library
WORKDIR /src
COPY Cargo.toml Cargo.lock dis[t]/libfrugal.s[o] dis[t]/fruga[l] ./
COPY rust-core rust-core
RUN [ -f libfrugal.so ] || { cargo build --release --locked -p frugal-jni -p frugal-cli \
      && cp target/release/libfrugal.so target/release/frugal .; }

FROM ${MAVEN_IMAGE} AS jar
WORKDIR /src
COPY pom.xml dis[t]/frugal-yarn.ja[r] ./
COPY java-shim java-shim
RUN [ -f frugal-yarn.jar ] || { mvn --batch-mode --quiet --file java-shim/pom.xml \
      -Dmaven.test.skip package && cp java-shim/target/frugal-yarn.jar .; }

FROM ${JRE_IMAGE}
RUN command -v tc || { apt-get update && apt-get install -y --no-install-recommends iproute2 procps; } \
      || echo "tc could not be installed, so links will be unshaped."
ENV HADOOP_HOME=/opt/hadoop HADOOP_CONF_DIR=/opt/hadoop/conf JAVA_HOME=/opt/jre \
    PATH=/opt/hadoop/bin:/opt/frugal:$PATH
COPY --from=hadoop /hadoop/dependency /opt/hadoop/lib
COPY --from=hadoop /hadoop/pages /opt/hadoop/pages
COPY --from=hadoop /hadoop/hadoop-mapreduce-examples.jar /opt/hadoop/examples.jar
COPY docker/image /opt/hadoop
# A checkout on Windows may have CRLF line ends and no execute bits.
RUN sed -i 's/\r$//' /opt/hadoop/bin/* && chmod +x /opt/hadoop/bin/* \
      && ln -s hadoop /opt/hadoop/bin/hdfs && ln -s hadoop /opt/hadoop/bin/yarn \
      && ln -s "$(dirname "$(dirname "$(realpath "$(command -v java)")")")" /opt/jre
COPY --from=library /src/libfrugal.so /src/frugal /opt/frugal/
COPY --from=jar /src/frugal-yarn.jar /opt/frugal/
VOLUME /data
WORKDIR /opt/hadoop
CMD ["machine", "boot"]
