#pragma once

#include <fmt/core.h>

#include <string>

#include "fleet/pages.h"

namespace goodput::bench {

/// The 90 KB that a modelled 8-GPU node's two exporters serve after `seconds` of steady work, with
/// `noise` added to its gauges. Series that Goodput does not read make up the size.
inline std::string busyNodePage(double seconds, double noise) {
  fleet::NodeState node{.name = "gpu", .bytesRead = 4e8 * seconds, .uptimeSeconds = seconds};
  node.hardware.gpuCelsius += 3 * noise;
  node.gpus.assign(8,
                   {.watts = 340 + 20 * noise, .utilizationPercent = 95, .joules = 340 * seconds});
  std::string page = fleet::nodeExporterPage(node) + fleet::gpuExporterPage(node);
  for (int cpu = 0; cpu < 96; ++cpu) {
    for (const char* mode :
         {"idle", "iowait", "irq", "nice", "softirq", "steal", "system", "user"}) {
      page += fmt::format("node_cpu_seconds_total{{cpu=\"{}\",mode=\"{}\"}} {:.2f}\n", cpu + 100,
                          mode, seconds * (mode[0] == 'u' ? 0.4 : 0.001));
    }
  }
  for (int i = 0; page.size() < 90'000; ++i) {
    page += fmt::format("# HELP node_other_{0} Text.\nnode_other_{0}{{device=\"d\"}} 1.5e+06\n", i);
  }
  return page;
}

}  // namespace goodput::bench
