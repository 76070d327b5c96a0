# A fleet on one host. See docs/deploy.md for the variables and the three files of secrets.
name: trueup

x-trueup: &trueup
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    database: { condition: service_healthy }
  environment:
    TRUEUP_STORE: postgresql://trueup:${TRUEUP_DATABASE_PASSWORD:?set it, to letters and digits}@database/trueup
  volumes:
    - ${TRUEUP_ESTATE:?set it to the folder with your trueup.yaml}:/estate:ro
    - /estate/.trueup

services:
  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: trueup
      POSTGRES_PASSWORD: ${TRUEUP_DATABASE_PASSWORD:?}
    volumes: [database:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, trueup]
      interval: 5s
      retries: 20

  # It has the channels' secrets, and runs none of the scanned code.
  server:
    <<: *trueup
    command: [serve, --host, 0.0.0.0, --work, none]
    env_file: [{ path: server.env, required: false }]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]

  # Its credentials can only read.
  scans:
    <<: *trueup
    command: [worker, --work, scans]
    env_file: [{ path: scans.env, required: false }]
    deploy: { replicas: 2 }

  # It alone can write.
  remedies:
    <<: *trueup
    command: [worker, --work, remedies]
    env_file: [{ path: remedies.env, required: false }]
    stop_grace_period: 30m

volumes:
  database:
