rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: A busy and healthy sequencer and node raise no alert
    interval: 1m
    input_series:
      - { series: 'up{job="slotpool"}', values: 1x300 }
      - { series: 'slotpool_waiting_batches{pool="a"}', values: 2x300 }
      - { series: 'slotpool_leaves{pool="a"}', values: 0+32x300 }
      - { series: 'slotpool_next_batch{pool="a"}', values: 0+1x300 }
      - { series: 'slotpool_overdue_batches{pool="a"}', values: 0x300 }
      - { series: 'slotpool_refusals{pool="a"}', values: 0+1x300 }
      - { series: 'slotpool_jobs{state="failed"}', values: 1x300 }
      - { series: 'slotpool_balance{account="a"}', values: 5-0.0001x300 }
      - { series: 'slotpool_ledger{entry="budget"}', values: 0.05-0.0001x300 }
      - { series: 'slotpool_list_age_seconds{list="a"}', values: 3600x300 }
      - { series: 'slotpool_waiting_batches{contract="c"}', values: 2x300 }
      - { series: 'slotpool_next_batch{contract="c"}', values: 0+1x300 }
      - { series: 'slotpool_settlement_seconds{contract="c"}', values: 5x300 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 5h, exp_samples: [] }

  - name: Each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="slotpool"}', values: 0x300 }
      - { series: 'slotpool_failing{task="Account"}', values: 1x300 }
      - { series: 'slotpool_waiting_batches{pool="a"}', values: 2x300 }
      - { series: 'slotpool_leaves{pool="a"}', values: 64x300 }
      - { series: 'slotpool_next_batch{pool="a"}', values: 2x300 }
      - { series: 'slotpool_overdue_batches{pool="a"}', values: 1x300 }
      - { series: 'slotpool_refusals{pool="a"}', values: 0x300 }
      - { series: 'slotpool_leaves{pool="b"}', values: 0x300 }
      - { series: 'slotpool_refusals{pool="b"}', values: 0+1x300 }
      - { series: 'slotpool_jobs{state="failed"}', values: 3x300 }
      - { series: 'slotpool_balance{account="a"}', values: 5-0.01x300 }
      - { series: 'slotpool_ledger{entry="budget"}', values: 0.05x100 0.005x200 }
      - { series: 'slotpool_list_age_seconds{list="a"}', values: 200000x300 }
      - { series: 'slotpool_waiting_batches{contract="c"}', values: 1x300 }
      - { series: 'slotpool_next_batch{contract="c"}', values: 7x300 }
      - { series: 'slotpool_settlement_seconds{contract="c"}', values: 50x300 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5h
        exp_samples:
          - { labels: '{alertname="SlotpoolDown"}', value: 1 }
          - { labels: '{alertname="SlotpoolTaskFailing"}', value: 1 }
          - { labels: '{alertname="SlotpoolBatchesStuck"}', value: 1 }
          - { labels: '{alertname="SlotpoolChangeOverdue"}', value: 1 }
          - { labels: '{alertname="SlotpoolWithdrawalsFailing"}', value: 1 }
          - { labels: '{alertname="SlotpoolBalanceRunningOut"}', value: 1 }
          - { labels: '{alertname="SlotpoolBudgetLow"}', value: 1 }
          - { labels: '{alertname="SlotpoolListOld"}', value: 1 }
          - { labels: '{alertname="SlotpoolManyRefusals"}', value: 1 }
          - { labels: '{alertname="SlotpoolSettlementsStuck"}', value: 1 }
          - { labels: '{alertname="SlotpoolSettlementSlow"}', value: 1 }
