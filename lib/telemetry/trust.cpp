#include "telemetry/trust.h"

#include <fmt/core.h>

#include "telemetry/signals.h"

namespace goodput::telemetry {

bool Trust::coversLabels(const Series& series) const {
  const auto ns = series["namespace"];
  return namespaces.contains(ns) || pods.contains(fmt::format("{}/{}", ns, series["pod"]));
}

bool Trust::believes(const Series& series, bool targetCovered, const Directory& directory) const {
  if (namespaces.empty()) return true;
  // Many scrape jobs add no namespace, but the address still shows whose pod was scraped.
  const model::Pod* scraped = directory.podAt(hostOf(series["instance"]));
  if (scraped && !namespaces.contains(scraped->meta.ns) && !pods.contains(scraped->meta.key())) {
    return false;
  }
  // An exporter labels a busy GPU with the namespace of the workload that holds it.
  return coversLabels(series) || (describesGpu(series.metric) && (scraped || targetCovered));
}

}  // namespace goodput::telemetry
