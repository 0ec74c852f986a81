{{- /* Helm never upgrades what is in a chart's crds/ folder, so they are templates. */ -}}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $keep := dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
---
{{ merge ($.Files.Get $path | fromYaml) $keep | toYaml }}
{{- end }}
