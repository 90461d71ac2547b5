# Prometheus rules for a sequencer or a node that is scraped as the job "slotpool". The first group is for both.
# `promtool test rules alerts.test.yml` tests them.
groups:
  - name: slotpool
    rules:
      - alert: SlotpoolDown
        expr: up{job="slotpool"} == 0 or absent(up{job="slotpool"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "The service {{ $labels.instance }} does not answer."

      - alert: SlotpoolTaskFailing
        expr: slotpool_failing == 1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "The task {{ $labels.task }} keeps failing. GET /health names the cause."

      - alert: SlotpoolBalanceRunningOut
        expr: predict_linear(slotpool_balance[1d], 3 * 86400) < 0
        for: 3h
        labels: { severity: ticket }
        annotations:
          summary: "At the last day's pace, the account {{ $labels.account }} is empty within three days."

      - alert: SlotpoolBudgetLow
        expr: slotpool_ledger{entry="budget"} < 0.2 * max_over_time(slotpool_ledger{entry="budget"}[1d])
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Less than a fifth of today's --daily-loss is left.

      # Commits of deposits, posts of the list and settlements pause at --list-max-age, which is three days by default.
      - alert: SlotpoolListOld
        expr: slotpool_list_age_seconds > 2 * 86400
        labels: { severity: ticket }
        annotations:
          summary: "The list {{ $labels.list }} is over two days old."

  - name: slotpool-sequencer
    rules:
      # Keep this time above the turns of all the pool's sequencers, and far below its commit deadline.
      - alert: SlotpoolBatchesStuck
        expr: >
          slotpool_waiting_batches{pool!=""} > 0
          unless delta(slotpool_next_batch[5m]) > 0
        for: 1h
        labels: { severity: page }
        annotations:
          summary: "The pool {{ $labels.pool }} has sealed batches, and has committed none for an hour."

      - alert: SlotpoolChangeOverdue
        expr: slotpool_overdue_batches > 0
        for: 30m
        labels: { severity: page }
        annotations:
          summary: "The pool {{ $labels.pool }} has change that is past its deadline, and that no one has committed."

      - alert: SlotpoolWithdrawalsFailing
        expr: slotpool_jobs{state="failed"} >= 3
        labels: { severity: ticket }
        annotations:
          summary: Several relayed withdrawals have failed lately.

      - alert: SlotpoolManyRefusals
        expr: delta(slotpool_refusals[1h]) > 10 and delta(slotpool_refusals[1h]) > delta(slotpool_leaves[1h])
        labels: { severity: ticket }
        annotations:
          summary: "The pool {{ $labels.pool }} refuses more deposits than it accepts. Check the lists."

  - name: slotpool-node
    rules:
      # Keep this time far below the commit deadline.
      - alert: SlotpoolSettlementsStuck
        expr: >
          slotpool_waiting_batches{contract!=""} > 0
          unless delta(slotpool_next_batch[5m]) > 0
        for: 30m
        labels: { severity: page }
        annotations:
          summary: "The accounts {{ $labels.contract }} have sealed batches, and none was settled for half an hour."

      # The nodes allow a minute for proving and mining a batch, and give up on a peer that is silent for as long.
      - alert: SlotpoolSettlementSlow
        expr: slotpool_settlement_seconds > 45
        labels: { severity: ticket }
        annotations:
          summary: "The last settlement of {{ $labels.contract }} took over 45 seconds. A node or a link is too slow."
