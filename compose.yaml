# Ringfence on Postgres. Set ADMIN_TOKEN and POSTGRES_PASSWORD in .env: see docs/deploying.md.
services:
  ringfence:
    build: .
    command: [serve, bank]
    env_file:
      - path: .env
        required: false
    # These win over .env, whose own values would be those for running outside a container.
    environment:
      HOST: 0.0.0.0
      PORT: "3000"
      DATA_DIR: /data
      DATABASE_URL: postgres://ringfence@postgres:5432/ringfence
      # Apart from the address, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
      DRAIN_SECONDS: "60"
    # DRAIN_SECONDS and 20 s more.
    stop_grace_period: 80s
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - speech:/data
    init: true
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: ringfence
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that sets up a new database answers on its Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ringfence]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  speech:
  postgres:
