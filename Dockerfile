# docs/deploying.md says how to run this image, and how to add your own flows to it.
FROM node:24-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/make.ts --package

FROM node:24-slim AS dependencies
WORKDIR /dependencies
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
WORKDIR /opt/ringfence
COPY --from=dependencies /dependencies/node_modules node_modules
COPY --from=build /build/package.json package.json
COPY --from=build /build/bin bin
COPY --from=build /build/schema schema
COPY --from=build /build/assets assets
COPY --from=build /build/dist dist
RUN ln -s /opt/ringfence/bin/ringfence.js /usr/local/bin/ringfence && install -d -o 1000 -g 1000 /data

# The base image's user "node". Kubernetes can tell that it is not root only from a number.
USER 1000:1000
WORKDIR /app
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 DATA_DIR=/data
# docs/performance.md says why.
ENV NODE_OPTIONS="--max-semi-space-size=16 --v8-pool-size=0"
EXPOSE 3000
# Not /readyz, which fails while a node drains or Postgres is away. A restart would then drop its calls.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((it) => process.exit(it.ok ? 0 : 1))"]
ENTRYPOINT ["ringfence"]
CMD ["serve", "bank"]
