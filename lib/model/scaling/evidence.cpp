#include "model/scaling/evidence.h"

#include <algorithm>

#include "model/scaling/pods.h"

namespace goodput::model::scaling {
namespace {

/// Readings are noisy, so this much of a limit, or of full pace, counts as all of it.
constexpr double nearlyAll = 0.9;
/// Of a tier's busy nodes, how many must report their reads.
constexpr double leastCoverage = 0.8;

/// How much more the pod would read if the tier let it.
double hungerOf(const Meal& meal) {
  const double pace = meal.productiveGpus() / meal.usage->held.gpus;
  return pace >= nearlyAll || meal.usage->scope == Scope::Node ? 1 : 1 / pace;
}

bool isStartingUp(const PodUsage& pod, Duration grace, Time now) {
  return now < runningSince(*pod.pod).value_or(now) + grace && pod.productivity->fraction < 0.05;
}

}  // namespace

Evidence::Evidence(const ByName<double>& learnedMBps) {
  for (const auto& [tier, mbps] : learnedMBps) plateaus_.emplace(tier, mbps);
}

void Evidence::learn(const Autoscaler& autoscaler, const Fleet& fleet,
                     const FleetDiagnosis& diagnosis, const Usage& usage, Time now) {
  const Duration elapsed = intervals_ == 0 ? 1s : std::clamp<Duration>(now - latest_, 1ms, 5min);
  previous_ = intervals_ == 0 ? now : latest_;
  latest_ = now;
  ++intervals_;
  paces_.learn(autoscaler, fleet, diagnosis, usage, elapsed, now);

  tiers_.clear();
  std::vector<Meal> lessons;
  for (const auto& tier : fleet.cluster.tiers) {
    learnTier(autoscaler, *tier, diagnosis, usage, lessons);
  }
  appetites_.learn(lessons, now);
  std::erase_if(plateaus_, [&](const auto& each) { return !tiers_.contains(each.first); });
}

void Evidence::learnTier(const Autoscaler& autoscaler, const Tier& tier,
                         const FleetDiagnosis& diagnosis, const Usage& usage,
                         std::vector<Meal>& lessons) {
  struct Reader {
    Meal meal;
    double hunger;
  };
  std::vector<Reader> measured;
  std::vector<const PodUsage*> unmeasured;
  Plateau::Traffic traffic;
  double productiveGpus = 0;
  int busy = 0;
  int reporting = 0;

  for (const NodeUsage& node : usage) {
    if (!node.pool || node.pool->storageTier != tier.meta.name || node.pods.empty()) continue;
    const Diagnosis& findings = diagnosis.of(node.node->meta.name, node.place);
    const double read = findings.readMBps.value_or(0);
    const bool atNodeLimit = tier.perNodeMBps && read >= nearlyAll * *tier.perNodeMBps;
    const Finding* cache = findings.finding(checkNames::coldCache);
    bool settled = false;
    for (const Meal& meal : appetites_.split(node, read)) {
      if (!showsInReadings(*meal.usage->pod)) continue;
      settled = true;
      if (!findings.readMBps || !meal.usage->productivity ||
          isStartingUp(*meal.usage, autoscaler.startupGrace, latest_)) {
        unmeasured.push_back(meal.usage);
        continue;
      }
      measured.push_back({meal, atNodeLimit ? 1 : hungerOf(meal)});
      traffic.readMBps += meal.readMBps;
      traffic.wantedMBps += meal.readMBps * measured.back().hunger;
      traffic.gpus += meal.usage->held.gpus;
      productiveGpus += meal.productiveGpus();
      if (!cache || cache->state != State::Faulty) lessons.push_back(meal);
    }
    busy += settled ? 1 : 0;
    reporting += settled && findings.readMBps && node.measured ? 1 : 0;
  }

  const TierLoad* known = lookUp(diagnosis.tiers, tier.meta.name);
  const TierLoad load = known ? *known : TierLoad{};
  Bandwidth& bandwidth = tiers_[tier.meta.name];
  bandwidth.readMBps = load.readMBps;
  bandwidth.meanAppetite = productiveGpus > 0 ? traffic.readMBps / productiveGpus : 0;
  bandwidth.down = load.down;
  bandwidth.blind = reporting < leastCoverage * busy;

  // One node's own limit would look like a ceiling.
  Plateau& plateau = plateaus_[tier.meta.name];
  if (!bandwidth.blind && !load.down && reporting > 1) {
    plateau.observe(
        {load.readMBps, load.readMBps + traffic.wantedMBps - traffic.readMBps, traffic.gpus},
        latest_);
  }
  bandwidth.ceilingMBps = tier.sharedMBps ? tier.sharedMBps : plateau.ceilingMBps();
  bandwidth.saturated = load.saturated || (bandwidth.ceilingMBps &&
                                           load.readMBps >= nearlyAll * *bandwidth.ceilingMBps);

  // With headroom a slow pod is slow for reasons of its own, and wants no more than it takes.
  for (const auto& [meal, hunger] : measured) {
    const double growth = bandwidth.saturated ? hunger : 1;
    bandwidth.add({meal.usage->held.gpus, meal.readMBps * growth, meal.productiveGpus() * growth});
  }
  for (const PodUsage* pod : unmeasured) {
    bandwidth.add(readers(*pod->pod, pod->held.gpus, 1, bandwidth));
  }
}

// A rate covers a whole interval.
bool Evidence::showsInReadings(const Pod& pod) const {
  const auto started = runningSince(pod);
  return started && *started < previous_;
}

ByName<double> Evidence::learnedMBps() const {
  ByName<double> learned;
  for (const auto& [tier, plateau] : plateaus_) {
    if (const auto mbps = plateau.ceilingMBps()) learned[tier] = *mbps;
  }
  return learned;
}

ByName<Bandwidth> Evidence::bandwidths(const Fleet& fleet) const {
  ByName<Bandwidth> tiers = tiers_;
  for (const FleetNode& member : fleet.members) {
    if (!member.tier) continue;
    Bandwidth& tier = tiers[member.tier->meta.name];
    if (!tier.ceilingMBps) continue;
    for (const auto& pod : member.gpuPods) {
      if (showsInReadings(*pod)) continue;
      const double gpus = pod->requests.gpus() / member.node->replicasPerGpu();
      tier.add(readers(*pod, gpus, 1, tier));
    }
  }
  return tiers;
}

Readers Evidence::readers(const Pod& pod, double gpus, double pace, const Bandwidth& tier) const {
  auto appetite = appetites_.measured(*pod.workload);
  if (!appetite) {
    appetite = appetites_.ofImage(pod.image).value_or(tier.meanAppetite);
    if (const auto declared = pod.hints().readMBps) {
      // Tenants write this, so it can never be what fills a tier.
      const double perGpu = *declared / pod.requests.gpus();
      appetite = tier.saturated ? perGpu : std::min(perGpu, *appetite);
    }
  }
  return {gpus, *appetite * gpus * pace, gpus * pace};
}

}  // namespace goodput::model::scaling
