#include "cli/replay/replayer.h"

#include <algorithm>

#include "cli/offline/stand_ins.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;

// History does not say when a node left the cluster, only when it fell silent.
constexpr model::Duration goneAfter = 15min;

}  // namespace

Replayer::Replayer(model::Cluster resources, const telemetry::Steps& steps)
    : resources_(std::move(resources)),
      replay_{{steps.first, steps[steps.count - 1],
               std::clamp(steps.count - 1, 1, Timeline::mostColumns)},
              steps.length},
      store_(steps.length),
      books_(steps.length) {}

model::Fleet Replayer::fleetAt(const model::List<model::Node>& nodes, model::Time now) {
  const auto patience = std::max(goneAfter, telemetry::staleIntervals * replay_.step);
  std::erase_if(lastHeard_, [&](const auto& heard) { return now - heard.second > patience; });
  model::Cluster cluster = resources_;
  std::ranges::copy_if(nodes, std::back_inserter(cluster.nodes),
                       [&](const auto& node) { return lastHeard_.contains(node->meta.name); });
  return model::resolve(std::move(cluster));
}

void Replayer::advance(const model::List<model::Node>& nodes,
                       std::vector<telemetry::StoredScrape> scrapes, model::Time now) {
  for (auto& [origin, page, takenAt] : scrapes) {
    lastHeard_[origin.node] = now;
    store_.put(origin, std::move(page), takenAt, now);
  }
  store_.expire(now);

  model::Fleet fleet = fleetAt(nodes, now);
  const model::Observations observations{[&](const model::FleetNode& member) {
    model::Sample sample = store_.sample(member.name());
    nameHolders(sample, false);
    return sample;
  }};
  diagnosis_ = model::diagnose(fleet, observations, diagnosis_, now);
  for (const auto& [name, node] : diagnosis_.nodes) {
    for (const auto& finding : node->findings) replay_.checksSeen.insert(finding.check);
  }
  model::HealthPlan plan = model::planHealth(
      fleet, diagnosis_, records_,
      {.mayTaint = false, .widespread = widespread_, .interval = replay_.step}, now);
  records_ = std::move(plan.records);
  widespread_ = std::move(plan.widespread);

  inferPods(fleet, diagnosis_);
  const model::Usage usage = model::measureUsage(fleet, diagnosis_, {}, &powerLevels_);
  powerLevels_.learn(usage, now);
  accounts_ = books_.record(fleet, usage, now);
  // As in the books, a step speaks for the time since the one before.
  model::Split loss;
  loss.add(replay_.timeline.record(diagnosis_, usage, now),
           now > replay_.timeline.from ? model::toHours(replay_.step) : 0);
  incidents_.record(fleet, diagnosis_, records_, loss, now);
}

Replay Replayer::finish() {
  for (const auto& [name, pool] : accounts_.pools) replay_.totals.add(pool.totals.split);
  std::ranges::sort(replay_.totals.badput, std::greater(), [](const model::Badput& each) {
    return std::pair(each.amount.cost, each.amount.gpus);
  });
  replay_.incidents = incidents_.finish();
  replay_.taints = incidents_.taints();
  replay_.heldByBudget = incidents_.heldByBudget();
  return std::move(replay_);
}

}  // namespace goodput::cli
