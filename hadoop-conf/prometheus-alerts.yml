# Example alerts for Prometheus. Set hadoop.prometheus.endpoint.enabled=true in core-site.xml, scrape
# the ResourceManagers' /prom, and list this file under rule_files.
groups:
  - name: frugal
    rules:
      - alert: FrugalNodeFailsTasks
        expr: frugal_cluster_nodes{state="failing"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nodes that fail tasks which succeed elsewhere: {{ $value }}. Run: frugal nodes"

      - alert: FrugalNodesAreOut
        expr: frugal_cluster_nodes{state=~"unhealthy|lost|silent"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nodes that are {{ $labels.state }}: {{ $value }}. Run: frugal nodes"

      # No task's end lifts these.
      - alert: FrugalApplicationIsStuck
        expr: frugal_waits_longest_seconds{reason=~"too-large|gang-too-large|gang-incomplete|idle-masters|no-open-node|no-allowed-node"} > 300
        labels: {severity: critical}
        annotations:
          summary: "An application has waited {{ $value | humanizeDuration }} ({{ $labels.reason }}). Run: frugal status"

      - alert: FrugalLimitHoldsApplicationsBack
        expr: frugal_waits_applications{reason=~"queue-ceiling|user-limit|master-share|queue-runs-enough|user-runs-enough"} > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Applications have waited at a limit ({{ $labels.reason }}) for an hour"

      - alert: FrugalClusterIsFull
        expr: frugal_waits_longest_seconds{reason=~"no-room|reserved|last-room|masters-in-the-way"} > 1800
        labels: {severity: warning}
        annotations:
          summary: "An application has got no container for {{ $value | humanizeDuration }}"

      # A refresh of cluster-wide settings rebuilds it once.
      - alert: FrugalEngineKeepsFailing
        expr: increase(frugal_metrics_rebuilds[15m]) > 2
        labels: {severity: critical}
        annotations:
          summary: "The engine is rebuilt again and again. See the ResourceManager's log"
