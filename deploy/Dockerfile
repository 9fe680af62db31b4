# From the repository's root: docker build -f deploy/Dockerfile -t keyporter .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation fonts-noto-cjk tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data \
  && ln -s /app/dist/keyporter.js /usr/local/bin/keyporter
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist

# Chromium keeps its sandbox for any user but root. The sandbox needs user namespaces: see docs/deploying.md.
USER node
ENV KEYPORTER_HOME=/data KEYPORTER_HOST=0.0.0.0 KEYPORTER_PORT=8787 KEYPORTER_SMTP_HOST=0.0.0.0
VOLUME /data
EXPOSE 8787 2525
HEALTHCHECK --interval=10s --start-period=20s CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
# Chromium's children need someone to reap them.
ENTRYPOINT ["tini", "--", "keyporter"]
CMD ["serve"]
