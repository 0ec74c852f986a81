#pragma once

#include <string>
#include <string_view>

#include "model/checks/diagnosis.h"
#include "telemetry/store.h"

namespace goodput::test {

using namespace model;

/// Nodes whose pages a test supplies, taken through the operator's own path on a stepped clock.
class Watched {
 public:
  static constexpr Duration interval = 10s;

  /// The nodes are n0, n1 and so on, under one policy, in one pool on one tier.
  explicit Watched(int nodes = 1);

  /// The page arrives now.
  Watched& hear(std::string_view page, const std::string& node = "n0",
                const std::string& job = "exporter");
  /// Diagnoses what has been heard, and then lets time pass.
  Watched& pass(Duration span = interval);
  /// Hears a page on n0, and passes.
  Watched& show(std::string_view page) { return hear(page).pass(); }
  /// Shows n0's counters at 0, and an interval later risen at these rates a second. Lines that
  /// start with `=` are gauges.
  Watched& showRates(std::string_view page);

  /// "STATE/REASON", or "absent".
  std::string verdict(std::string_view check, const std::string& node = "n0") const;
  const Finding& finding(std::string_view check, const std::string& node = "n0") const;
  const Diagnosis& diagnosis(const std::string& node = "n0") const { return fleet.of(node); }
  Sample sample() const { return store_.sample("n0"); }

  Policy policy{.meta = {"policy"}};
  Pool pool{.meta = {"pool"}, .storageTier = "tier"};
  Tier tier{.meta = {"tier"}};
  /// What every node is like, but for its name.
  Node node;
  List<Pod> pods;
  ByName<PodSample> podSamples;
  telemetry::MetricNames customMetrics;
  bool warmingUp = false;
  List<NodeJob> jobs;
  FleetDiagnosis fleet;
  Time now{1000h};

 private:
  int nodes_;
  telemetry::Store store_{interval};
};

}  // namespace goodput::test
