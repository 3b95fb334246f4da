# These expect one scrape job, named tweetnorm, for one consumer group.
groups:
  - name: tweetnorm
    rules:
      - alert: TweetnormDown
        expr: absent(tweetnorm_ready{job="tweetnorm"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is ready. They are down, or cannot reach Kafka.

      - alert: TweetnormStalled
        expr: tweetnorm_stalled_seconds{job="tweetnorm"} > 30
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has posts waiting and makes no progress."

      - alert: TweetnormFallingBehind
        expr: >-
          sum(tweetnorm_lag{job="tweetnorm"}) > 10000
          and sum(tweetnorm_lag{job="tweetnorm"}) > sum(tweetnorm_lag{job="tweetnorm"} offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The lag keeps growing. Add workers, up to one process for each partition.

      - alert: TweetnormDeadLetters
        expr: >-
          sum(rate(tweetnorm_dead_letters_total{job="tweetnorm"}[5m]))
          / sum(rate(tweetnorm_records_total{job="tweetnorm"}[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the records are dead letters. `tweetnorm dead` says why.

      - alert: TweetnormInputDeleted
        # A worker finds such a gap as it starts, often before its first scrape, where increase() is blind.
        expr: >-
          tweetnorm_deleted_unread_total{job="tweetnorm"} > 0
          unless tweetnorm_deleted_unread_total{job="tweetnorm"}
          == tweetnorm_deleted_unread_total{job="tweetnorm"} offset 1h
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted input before it was read. The log of {{ $labels.instance }} has the offsets.

      - alert: TweetnormMixedModels
        expr: >-
          count(count by (model) (tweetnorm_model_info{job="tweetnorm"})) > 1
          or max(tweetnorm_mixed_configs{job="tweetnorm"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The workers differ in their model or options, so equal posts can get different outputs.
