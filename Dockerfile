# docker build -t xel .
# docker run -p 127.0.0.1:2222:2222 -e XEL_TOKEN -v "$PWD/home:/data:ro" -e XEL_HOME=/data xel
FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
COPY --from=build /source/target/release/xel /usr/local/bin/xel
USER 65534
EXPOSE 2222
ENTRYPOINT ["xel", "serve", "--host", "0.0.0.0"]
