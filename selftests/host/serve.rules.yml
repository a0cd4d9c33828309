# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules".
rule_files:
  - ../../user/packaging/cgperf.rules.yml

tests:
  # The fleet's IPC is the ratio of sums, 1, and not the mean of ratios, 1.25. Machine b
  # has a series for each CPU, c had no counter for instructions, and d is idle.
  - interval: 1m
    input_series:
      - series: container_perf_events_total{job="j",instance="a",id="/web",event="instructions",cpu=""}
        values: 0+240x5
      - series: container_perf_events_scaling_ratio{job="j",instance="a",id="/web",event="instructions",cpu=""}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="a",id="/web",event="cycles",cpu=""}
        values: 0+120x5
      - series: container_perf_events_scaling_ratio{job="j",instance="a",id="/web",event="cycles",cpu=""}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="b",id="/web",event="instructions",cpu="0"}
        values: 0+60x5
      - series: container_perf_events_scaling_ratio{job="j",instance="b",id="/web",event="instructions",cpu="0"}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="b",id="/web",event="instructions",cpu="1"}
        values: 0+60x5
      - series: container_perf_events_scaling_ratio{job="j",instance="b",id="/web",event="instructions",cpu="1"}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="b",id="/web",event="cycles",cpu="0"}
        values: 0+240x5
      - series: container_perf_events_scaling_ratio{job="j",instance="b",id="/web",event="cycles",cpu="0"}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="c",id="/web",event="instructions",cpu=""}
        values: 0+0x5
      - series: container_perf_events_scaling_ratio{job="j",instance="c",id="/web",event="instructions",cpu=""}
        values: 0+0x5
      - series: container_perf_events_total{job="j",instance="c",id="/web",event="cycles",cpu=""}
        values: 0+600x5
      - series: container_perf_events_scaling_ratio{job="j",instance="c",id="/web",event="cycles",cpu=""}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="d",id="/web",event="instructions",cpu=""}
        values: 0+0x5
      - series: container_perf_events_scaling_ratio{job="j",instance="d",id="/web",event="instructions",cpu=""}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="d",id="/web",event="cycles",cpu=""}
        values: 0+0x5
      - series: container_perf_events_scaling_ratio{job="j",instance="d",id="/web",event="cycles",cpu=""}
        values: 1+0x5
    promql_expr_test:
      - expr: instance_id:container_instructions_per_cycle:ratio_rate5m + 0
        eval_time: 5m
        exp_samples:
          - labels: '{job="j",instance="a",id="/web"}'
            value: 2
          - labels: '{job="j",instance="b",id="/web"}'
            value: 0.5
      - expr: job_id:container_instructions_per_cycle:ratio_rate5m + 0
        eval_time: 5m
        exp_samples:
          - labels: '{job="j",id="/web"}'
            value: 1

  # Machine b lacks cache-misses, so its references are left out.
  - interval: 1m
    input_series:
      - series: container_perf_events_total{job="j",instance="a",id="/web",event="cache-misses",cpu=""}
        values: 0+60x5
      - series: container_perf_events_scaling_ratio{job="j",instance="a",id="/web",event="cache-misses",cpu=""}
        values: 0.5+0x5
      - series: container_perf_events_total{job="j",instance="a",id="/web",event="cache-references",cpu=""}
        values: 0+240x5
      - series: container_perf_events_scaling_ratio{job="j",instance="a",id="/web",event="cache-references",cpu=""}
        values: 0.5+0x5
      - series: container_perf_events_total{job="j",instance="b",id="/web",event="cache-references",cpu=""}
        values: 0+600x5
      - series: container_perf_events_scaling_ratio{job="j",instance="b",id="/web",event="cache-references",cpu=""}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="a",id="/web",event="branch-misses",cpu=""}
        values: 0+60x5
      - series: container_perf_events_scaling_ratio{job="j",instance="a",id="/web",event="branch-misses",cpu=""}
        values: 1+0x5
      - series: container_perf_events_total{job="j",instance="a",id="/web",event="branches",cpu=""}
        values: 0+480x5
      - series: container_perf_events_scaling_ratio{job="j",instance="a",id="/web",event="branches",cpu=""}
        values: 1+0x5
    promql_expr_test:
      - expr: job_id:container_cache_misses_per_reference:ratio_rate5m + 0
        eval_time: 5m
        exp_samples:
          - labels: '{job="j",id="/web"}'
            value: 0.25
      - expr: job_id:container_branch_misses_per_branch:ratio_rate5m + 0
        eval_time: 5m
        exp_samples:
          - labels: '{job="j",id="/web"}'
            value: 0.125
