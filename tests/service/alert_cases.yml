# For promtool test rules. Each case lists every alert that is firing at a time.
rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  - name: all is well, with a backlog that shrinks
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_stalled_seconds{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_lag{job="tweetnorm"}', values: 9000000-1000x90}
      - {series: 'tweetnorm_records_total{job="tweetnorm"}', values: 0+1000x90}
      - {series: 'tweetnorm_dead_letters_total{job="tweetnorm"}', values: 0+1x90}
      - {series: 'tweetnorm_deleted_unread_total{job="tweetnorm"}', values: 0x90}
      - {series: 'tweetnorm_model_info{job="tweetnorm",model="a"}', values: 1x90}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []

  - name: no worker is ready, and then none is scraped
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1 0 0 0 0 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 4m
        exp_samples: [{labels: '{alertname="TweetnormDown"}', value: 1}]
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="TweetnormDown"}', value: 1}]

  - name: one is stuck
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_stalled_seconds{job="tweetnorm"}', values: 0+60x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: [{labels: '{alertname="TweetnormStalled"}', value: 1}]

  - name: the lag grows
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_lag{job="tweetnorm"}', values: 0+20000x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="TweetnormFallingBehind"}', value: 1}]

  - name: a tenth are dead letters
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_records_total{job="tweetnorm"}', values: 0+1000x90}
      - {series: 'tweetnorm_dead_letters_total{job="tweetnorm"}', values: 0+100x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: [{labels: '{alertname="TweetnormDeadLetters"}', value: 1}]

  - name: a new worker finds a gap before its first scrape
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_deleted_unread_total{job="tweetnorm"}', values: 500x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: [{labels: '{alertname="TweetnormInputDeleted"}', value: 1}]
      - expr: *firing
        eval_time: 70m
        exp_samples: []

  - name: a rollout never ends
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_model_info{job="tweetnorm",model="a"}', values: 1x90}
      - {series: 'tweetnorm_model_info{job="tweetnorm",model="b"}', values: 1x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples: [{labels: '{alertname="TweetnormMixedModels"}', value: 1}]

  - name: the workers have different lists
    interval: 1m
    input_series:
      - {series: 'tweetnorm_ready{job="tweetnorm"}', values: 1x90}
      - {series: 'tweetnorm_mixed_configs{job="tweetnorm"}', values: 1x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples: [{labels: '{alertname="TweetnormMixedModels"}', value: 1}]
