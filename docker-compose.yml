# docs/hosting/docker.md explains each of these:
#   docker compose up -d                 one server
#   docker compose run --rm client       play on it in a terminal
#   http://127.0.0.1:8765/               or in a browser
#   ssh -p 2222 ada@127.0.0.1            or by ssh
#   docker compose up -d node1 node2     a site: PostgreSQL and two nodes
name: tailchase

x-confined: &confined
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *confined
  restart: unless-stopped
  # Longer than --drain-seconds, so that matches can finish.
  stop_grace_period: 45s

x-node: &node
  <<: *server
  profiles: [site]
  depends_on:
    postgres: {condition: service_healthy}

x-node-environment: &node-environment
  TAILCHASE_PASSWORD: ${TAILCHASE_PASSWORD:-}
  TAILCHASE_DATABASE: postgresql://tailchase@postgres/tailchase
  # Outside the URL, it needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:-}

services:
  server:
    <<: *server
    ports: ["${BIND_ADDRESS:-127.0.0.1}:8765:8765", "${BIND_ADDRESS:-127.0.0.1}:2222:2222"]
    environment:
      TAILCHASE_PASSWORD: ${TAILCHASE_PASSWORD:-}
      TAILCHASE_ALLOW_ORIGIN: ${TAILCHASE_ALLOW_ORIGIN:-}
      TAILCHASE_SSH_PORT: "2222"
    volumes: ["server:/data"]

  client:
    <<: *confined
    profiles: [client]
    command: [tailchase, --server, "server:8765"]
    stdin_open: true
    tty: true
    environment:
      TAILCHASE_PASSWORD: ${TAILCHASE_PASSWORD:-}
      TERM: xterm-256color
      COLORTERM: ${COLORTERM:-}
    healthcheck: {disable: true}
    # The player's settings and identity.
    volumes: ["client:/data"]
    depends_on:
      server: {condition: service_healthy}

  postgres:
    image: postgres:15
    profiles: [site]
    restart: unless-stopped
    environment:
      POSTGRES_USER: tailchase
      # The image refuses to start without one. Demanding it here would also stop the single server.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tailchase]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]

  node1:
    <<: *node
    ports: ["${BIND_ADDRESS:-127.0.0.1}:8771:8765"]
    environment:
      <<: *node-environment
      TAILCHASE_PUBLIC_URL: ws://${PUBLIC_HOST:-127.0.0.1}:8771
    volumes: ["node1:/data"]

  node2:
    <<: *node
    ports: ["${BIND_ADDRESS:-127.0.0.1}:8772:8765"]
    environment:
      <<: *node-environment
      TAILCHASE_PUBLIC_URL: ws://${PUBLIC_HOST:-127.0.0.1}:8772
    volumes: ["node2:/data"]

volumes:
  server:
  client:
  postgres:
  node1:
  node2:
