# A scenario for your own program. Put your command below, then:
#
#   oomlab run      oomlab.yaml
#   oomlab diagnose oomlab.yaml
#   oomlab size     oomlab.yaml
#   oomlab gate     oomlab.yaml --baseline-ref origin/main --candidate jvm.options
version: 1
description: My program under its production memory limit

workload:
  # It runs in this file's folder. Keep JVM flags out of it, for they would
  # override those of a gate or a sweep: they belong under jvm_options.
  command: [java, -jar, app.jar]
  # What the command needs. A missing file is reported before anything runs.
  # files: [app.jar, data/]

  # Or your image, with its own entrypoint if you give no command:
  # image: my-service:latest

  # A service: wait for a line or a check, put it under load, and stop it when
  # the load ends or the duration is over. The load shares the service's loopback.
  # ready: 'Started .* in'
  # ready_check: http://localhost:8080/health
  # load: [sh, load.sh]
  # duration: 60s

  # A line that shows progress. Without one for this long, the trial is "stalled".
  # progress: '^processed '
  # stall_after: 30s

memory: 512m # the container's size
# The default is pmem, which kills as YARN does. cgroup caps as Kubernetes does, and
# needs Docker. It is the default when the size comes from a manifest.
# enforce: cgroup
# cpus: 2
# network: true # a container has only its loopback unless you say so

# A gate replaces these with the contents of its two files.
jvm_options:
  - -Xmx256m
  - -XX:+UseG1GC
# settings_files: [jvm.options] # or Hadoop XML, a Hive script, a manifest ...

# env:
#   MALLOC_ARENA_MAX: 2
# params: # each stands for ${param:NAME} in the command and the load
#   rows: 100000

timeout: 10m

# What a gate asks beyond every trial completing.
thresholds:
  min_headroom: 10%
  # max_rss_growth: 15%
  # max_time_growth: 50%
  # max_gc_growth: 100%
  # max_rss_slope: 10m/min
  # strict_budget: true

cases:
  - name: default
    expect: completed
