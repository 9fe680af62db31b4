# Two gateways on one PostgreSQL, behind a proxy that gets its own certificate. docs/deploying.md has the steps.
name: keyporter

x-gateway: &gateway
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  environment:
    KEYPORTER_DATABASE_URL: postgres://keyporter:${DATABASE_PASSWORD:?set it in deploy/.env}@postgres/keyporter
    KEYPORTER_MASTER_KEY: ${KEYPORTER_MASTER_KEY:?set it in deploy/.env}
    KEYPORTER_OWNER_TOKEN: ${KEYPORTER_OWNER_TOKEN:?set it in deploy/.env}
    KEYPORTER_PUBLIC_URL: https://${DOMAIN:?set it in deploy/.env}
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  tmpfs:
    - /tmp
    - /home/node:uid=1000,gid=1000
    - /data:uid=1000,gid=1000,mode=700
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    # Docker's default filter forbids the user namespaces that Chromium's sandbox is made of.
    - seccomp=${SECCOMP_PROFILE:-unconfined}
  stop_grace_period: 130s

services:
  gateway-1: *gateway
  gateway-2: *gateway

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: keyporter
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=keyporter]
      interval: 2s
      retries: 30

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN}
    ports:
      - 80:80
      - 443:443
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  database:
  certificates:
