# The API, its workers and their Redis. docs/deployment.md says what to put in docker/.env.
name: shaderopt

x-shaderopt: &shaderopt
  build: ..
  env_file:
    - path: .env
      required: false
  environment:
    REDIS_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 24}@redis:6379
    SHADEROPT_API_KEYS: ${SHADEROPT_API_KEYS:?set it to PROJECT:rw:KEY}
    # Inside the container. API_ADDRESS says where it is published.
    HOST: 0.0.0.0
    PORT: "8080"
  depends_on:
    redis:
      condition: service_healthy
  restart: unless-stopped
  init: true
  # A drain may take SHADEROPT_WAIT_SECONDS and SHADEROPT_JOB_SECONDS together.
  stop_grace_period: 190s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  api:
    <<: *shaderopt
    command: [serve]
    ports:
      - "${API_ADDRESS:-127.0.0.1:8080}:8080"

  worker:
    <<: *shaderopt
    command: [worker]
    deploy:
      replicas: ${WORKER_REPLICAS:-1}

  redis:
    image: redis:8
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - ${REDIS_MAXMEMORY:-3gb}
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?make one with openssl rand -hex 24}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 24}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      # Redis answers with an error while it loads its data.
      start_period: 5m
    volumes:
      - redis:/data
    restart: unless-stopped

volumes:
  redis:
