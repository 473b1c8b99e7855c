# Drift by the input's name. List this file under rule_files in prometheus.yml, and set the thresholds to suit.
# Each rate is values for each record, so that of a list or a text can pass 1.
groups:
  - name: tensord-drift
    rules:
      - record: pipeline:tensord_records:rate10m
        expr: sum by (pipeline) (rate(tensord_records_total[10m]))
      - record: pipeline_input:tensord_out_of_range_per_record:ratio_rate10m
        expr: >
          sum by (pipeline, input) (rate(tensord_out_of_range_total[10m]))
          / on (pipeline) group_left () (pipeline:tensord_records:rate10m > 0)
      - record: pipeline_input:tensord_defaults_per_record:ratio_rate10m
        expr: >
          sum by (pipeline, input) (rate(tensord_defaults_total[10m]))
          / on (pipeline) group_left () (pipeline:tensord_records:rate10m > 0)
      - record: pipeline_step_input:tensord_out_of_vocabulary_per_record:ratio_rate10m
        expr: >
          sum by (pipeline, step, input) (rate(tensord_out_of_vocabulary_total[10m]))
          / on (pipeline) group_left () (pipeline:tensord_records:rate10m > 0)

      - alert: TensordValuesOutOfRange
        expr: pipeline_input:tensord_out_of_range_per_record:ratio_rate10m > 0.05
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.pipeline }}: {{ $labels.input }} is outside the range that training saw"

      # Many inputs always have some gaps or unknown words, so these two compare with the day before the last hour.
      - alert: TensordUnknownKeysRising
        expr: >
          pipeline_step_input:tensord_out_of_vocabulary_per_record:ratio_rate10m > 0.05 + 1.5 *
          avg_over_time(pipeline_step_input:tensord_out_of_vocabulary_per_record:ratio_rate10m[1d] offset 1h)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.pipeline }}: {{ or $labels.input (print "step " $labels.step) }} has more unknown keys than usual
      - alert: TensordDefaultsRising
        expr: >
          pipeline_input:tensord_defaults_per_record:ratio_rate10m > 0.05 + 1.5 *
          avg_over_time(pipeline_input:tensord_defaults_per_record:ratio_rate10m[1d] offset 1h)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.pipeline }}: {{ $labels.input }} is missing more often than usual"
