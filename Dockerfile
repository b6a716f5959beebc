# One image is both a whole deployment and a computer of the docker driver.
ARG GO_IMAGE=golang:1.26-trixie
ARG BASE_IMAGE=debian:trixie-slim

FROM ${BASE_IMAGE} AS system
# The lines are the server, the browser with fonts for all scripts, and the shell.
RUN apt-get update \
 && mkdir -p /etc/postgresql-common/createcluster.d \
 && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/none.conf \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    tini ca-certificates tzdata postgresql-17 postgresql-17-pgvector \
    chromium-headless-shell chromium xvfb libnss3-tools fonts-liberation fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
    curl git jq procps unzip zip poppler-utils tesseract-ocr libarchive-tools nodejs npm \
    python-is-python3 python3-pip python3-venv \
 && rm -rf /var/lib/apt/lists/* /etc/ssl/private/*
COPY computers/shell/toolkit /opt/toolkit
RUN /opt/toolkit/install-toolkit
# A new volume takes its owner from the folder that it covers. Xvfb compiles its keymap in /var/lib/xkb.
RUN useradd --uid 1000 --home-dir /workspace bot \
 && install -d -o bot -g bot -m 700 /workspace /profile \
 && install -d -m 711 /data \
 && install -d -m 1777 /var/lib/xkb \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} +

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -ldflags='-s -w' -o /openbot ./cmd/openbot \
 && CGO_ENABLED=0 go build -ldflags='-s -w' -o /openbot-computer ./cmd/computer

FROM system
COPY --from=build /openbot /openbot-computer /usr/local/bin/
ENV OPENBOT_DATA_DIR=/data HOST=0.0.0.0 PORT=3001 LANG=C.UTF-8
EXPOSE 3001
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD curl -fsS --noproxy '*' "http://127.0.0.1:$PORT/readyz" || exit 1
# The server is root only to give PostgreSQL and each compartment a user of its own.
ENTRYPOINT ["tini", "--", "openbot"]
CMD ["serve"]
