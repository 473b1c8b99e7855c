# Two replicas behind HAProxy. Each is a service of its own, so that they can be replaced in turn.
x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-replica: &replica
  <<: *confined
  build: ..
  volumes: ["../config/pipelines:/etc/tensord/pipelines:ro"]
  environment: {TENSORD_WATCH: "true"}
  # tensord sizes its threads and --max-memory from these.
  cpus: 2
  mem_limit: 2g
  # The 5 s drain, then up to --request-timeout for what is in flight.
  stop_grace_period: 45s

services:
  tensord-1: *replica
  tensord-2: *replica
  haproxy:
    <<: *confined
    image: haproxy:lts
    # Loopback only, as the replicas ask for no token.
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    tmpfs: [/tmp]
    depends_on: [tensord-1, tensord-2]
