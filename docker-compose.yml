# First time:  docker compose run --rm steward steward init
# Then:        docker compose up -d
# With two workers beside it:  docker compose --profile shards up -d
name: steward

services:
  steward: &steward
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    # Tokens may go here, or in the home's own .env, which `steward init` writes.
    env_file:
      - path: .env
        required: false
    environment: &environment
      REDIS_URL: redis://redis:6379
      STEWARD_HOME: /data
      STEWARD_HOST: 0.0.0.0
      STEWARD_PORT: "8787"
    # Loopback only. For webhooks, put a reverse proxy with TLS in front.
    ports:
      - 127.0.0.1:8787:8787
    volumes:
      - home:/data
    depends_on:
      redis:
        condition: service_healthy

  # A worker has a home of its own, so it takes its tokens from .env.
  worker-a:
    <<: *steward
    profiles: [shards]
    environment:
      <<: *environment
      STEWARD_SHARD: a
    ports: []
    volumes:
      - worker-a:/data

  worker-b:
    <<: *steward
    profiles: [shards]
    environment:
      <<: *environment
      STEWARD_SHARD: b
    ports: []
    volumes:
      - worker-b:/data

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --maxmemory-policy, noeviction, --appendonly, "yes"]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s

volumes:
  home:
  redis:
  worker-a:
  worker-b:
