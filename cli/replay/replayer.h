#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/replay/incidents.h"
#include "cli/report/timeline.h"
#include "model/economics/books.h"
#include "model/economics/power_levels.h"
#include "model/health/widespread.h"
#include "telemetry/prometheus.h"

namespace goodput::cli {

/// What the operator would have concluded over a stretch of the past.
struct Replay {
  Timeline timeline;
  model::Duration step;
  std::vector<Incident> incidents;
  int taints = 0;
  int heldByBudget = 0;
  /// Over all the GPU nodes, in GPU-hours and money.
  model::Split totals;
  /// Those that had a signal on some node at some time.
  std::set<std::string, std::less<>> checksSeen;
  /// What the figures assume, or leave out.
  std::vector<std::string> notes;

  bool priced() const { return totals.total().cost > 0; }
  /// The amount's cost, unless nothing has a price.
  std::optional<double> costOf(const model::Amount& amount) const {
    return priced() ? std::optional(amount.cost) : std::nullopt;
  }
};

/// Runs the operator's own loop over stored telemetry, with every policy observing.
class Replayer {
 public:
  /// `resources` are the policies, pools and tiers.
  Replayer(model::Cluster resources, const telemetry::Steps& steps);

  /// `nodes` are all that the scrapes may be from.
  void advance(const model::List<model::Node>& nodes, std::vector<telemetry::StoredScrape> scrapes,
               model::Time now);
  Replay finish();

 private:
  model::Fleet fleetAt(const model::List<model::Node>& nodes, model::Time now);

  model::Cluster resources_;
  Replay replay_;
  telemetry::Store store_;
  model::ByName<model::Time> lastHeard_;
  model::FleetDiagnosis diagnosis_;
  model::ByName<model::TaintRecord> records_;
  model::WidespreadRules widespread_;
  model::PowerLevels powerLevels_;
  model::Books books_;
  model::Accounts accounts_;
  IncidentLog incidents_;
};

}  // namespace goodput::cli
