# Copy env.example to .env beside this file and fill it in. nginx runs on the host: see nginx.conf.
name: aifriends

x-app: &app
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    SECRET_KEY: ${SECRET_KEY:?set it in deploy/.env}
    ALLOWED_HOSTS: ${ALLOWED_HOSTS:?set it in deploy/.env}
    LLM_PROVIDER: ${LLM_PROVIDER:?set it in deploy/.env}
    DATABASE_URL: mysql://aifriends:${MYSQL_PASSWORD:?set it in deploy/.env}@mysql/aifriends
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis/0
    HTTPS: "on"
    # The host's nginx arrives from Docker's bridge, and the port is published on loopback alone.
    TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    LOG_FORMAT: json
  volumes:
    - data:/data
    - models:/cache
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates, so logs can't fill the disk
  healthcheck:
    disable: true
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *app
    command: [migrate, --no-input]
    restart: "no"
    depends_on:
      mysql:
        condition: service_healthy

  web:
    <<: *app
    command: [serve, --host, 0.0.0.0, --workers, "${WEB_WORKERS:-2}", --no-migrate]
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 90s # more than LLM_TIMEOUT and the commit, so that running turns finish
    ulimits:
      nofile: 65536 # a streamed turn holds two sockets
    healthcheck:
      disable: false

  worker:
    <<: *app
    command: [worker]
    stop_grace_period: 90s

  beat:
    <<: *app
    command: [beat]

  mysql:
    image: mysql:9.6
    # A binary log would keep erased messages for 30 days.
    command: [--skip-log-bin]
    restart: unless-stopped
    environment:
      MYSQL_DATABASE: aifriends
      MYSQL_USER: aifriends
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in deploy/.env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    volumes:
      - mysql:/var/lib/mysql
    healthcheck:
      # Over TCP, since the server that sets up the data folder listens on its socket alone.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:7
    # It holds off-the-record chats, so nothing may reach a disk.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, "${REDIS_PASSWORD:?set it in deploy/.env}"]
    restart: unless-stopped
    tmpfs: [/data]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  data:
  models:
  mysql:
