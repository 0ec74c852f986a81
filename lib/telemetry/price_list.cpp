#include "telemetry/price_list.h"

#include "telemetry/exposition.h"

namespace goodput::telemetry {

model::PriceList readPriceList(std::string_view page) {
  constexpr std::string_view ofNode = "node_total_hourly_cost";
  constexpr std::string_view ofGpu = "node_gpu_hourly_cost";
  constexpr std::string_view ofOffering =
      "karpenter_cloudprovider_instance_type_offering_price_estimate";
  model::PriceList list;
  parseExposition(
      page,
      [&](std::string_view metric) {
        return metric == ofNode || metric == ofGpu || metric == ofOffering;
      },
      [&](const Series& series) {
        if (series.metric == ofOffering) {
          list.offerings.push_back({{{model::instanceTypeLabel, series["instance_type"]},
                                     {model::karpenterCapacityLabel, series["capacity_type"]},
                                     {model::zoneLabel, series["zone"]}},
                                    series.value});
          return;
        }
        auto& node = list.nodes[std::string(series["node"])];
        (series.metric == ofNode ? node.hourly : node.perGpu) = series.value;
      });
  return list;
}

}  // namespace goodput::telemetry
