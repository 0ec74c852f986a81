#include "model/throughput/estimates.h"

#include <algorithm>
#include <unordered_map>

#include "model/pods.h"

namespace goodput::model::throughput {
namespace {

/// Readings are noisy, so this much of a limit, or of full speed, counts as all of it.
constexpr double nearlyAll = 0.9;
/// Of a tier's busy nodes, how many must report their reads.
constexpr double leastCoverage = 0.8;
/// From the end of a job's pods until their successors are there, with a long grace period.
constexpr Duration resumeWithin = 10min;
constexpr Duration keepWorkloads = 1h;
/// A checkpoint must fit in a status.
constexpr std::size_t mostSavedWorkloads = 300;

/// How much more the pod would read if the tier let it.
double unmetDemandOf(const PodReads& part) {
  const double fraction = part.productiveGpus() / part.usage->held.gpus;
  return fraction >= nearlyAll || part.usage->scope == Scope::Node ? 1 : 1 / fraction;
}

bool isStartingUp(const PodUsage& pod, Duration grace, Time now) {
  return now < runningSince(*pod.pod).value_or(now) + grace && pod.productivity->fraction < 0.05;
}

}  // namespace

Estimates::Estimates(const ByName<double>& learnedMBps, const Checkpoint& checkpoint)
    : latest_(checkpoint.at), elapsed_(std::max<Duration>(checkpoint.elapsed, 1s)) {
  for (const auto& [tier, stretch] : checkpoint.stretches) plateaus_[tier] = Plateau({}, stretch);
  for (const auto& [tier, mbps] : learnedMBps)
    plateaus_[tier] = Plateau(mbps, plateaus_[tier].stretch());
  readRates_.restore(checkpoint);
  for (const Checkpoint::OfWorkload& saved : checkpoint.workloads) {
    productivities_.restore(saved);
    if (saved.footprint) footprints_[saved.workload] = *saved.footprint;
  }
}

Checkpoint Estimates::checkpoint() const {
  Checkpoint checkpoint;
  std::vector<std::pair<double, const std::pair<const Workload, Footprint>*>> ranked;
  for (const auto& each : footprints_)
    ranked.emplace_back(productivities_.lowest(each.first), &each);
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  ranked.resize(std::min(ranked.size(), mostSavedWorkloads));
  for (const auto& [fraction, each] : ranked) {
    checkpoint.workloads.push_back({.workload = each->first, .footprint = each->second});
    productivities_.save(checkpoint.workloads.back());
  }
  readRates_.save(checkpoint);
  for (const auto& [tier, plateau] : plateaus_) {
    if (plateau.stretch().smooth) checkpoint.stretches[tier] = plateau.stretch();
  }
  // An idle fleet's checkpoint stays the same, and so is not written again.
  if (!ranked.empty()) {
    checkpoint.at = latest_;
    checkpoint.elapsed = elapsed_;
  }
  return checkpoint;
}

void Estimates::learn(const Averaging& averaging, const Fleet& fleet,
                      const FleetDiagnosis& diagnosis, const Usage& usage, Time now) {
  // A new leader's first readings stand for one interval, however long no leader was there.
  if (intervals_ > 0) elapsed_ = std::clamp<Duration>(now - latest_, 1ms, 5min);
  previous_ = intervals_ > 0 ? latest_ : std::clamp(latest_, now - elapsed_, now);
  latest_ = now;
  ++intervals_;
  productivities_.learn(averaging, fleet, diagnosis, usage, elapsed_, now);
  learnFootprints(fleet);

  tiers_.clear();
  std::vector<PodReads> lessons;
  for (const auto& tier : fleet.cluster.tiers) {
    learnTier(averaging, *tier, diagnosis, usage, lessons);
  }
  readRates_.learn(lessons, now);
  std::erase_if(plateaus_, [&](const auto& each) { return !tiers_.contains(each.first); });
}

void Estimates::learnTier(const Averaging& averaging, const Tier& tier,
                          const FleetDiagnosis& diagnosis, const Usage& usage,
                          std::vector<PodReads>& lessons) {
  struct Reader {
    PodReads part;
    double unmetDemand;
  };
  std::vector<Reader> measured;
  std::vector<const PodUsage*> unmeasured;
  Traffic traffic;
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
    for (const PodReads& part : readRates_.split(node, read)) {
      if (!showsInReadings(*part.usage->pod)) continue;
      settled = true;
      if (!findings.readMBps || !part.usage->productivity ||
          isStartingUp(*part.usage, averaging.startupGrace, latest_)) {
        unmeasured.push_back(part.usage);
        continue;
      }
      measured.push_back({part, atNodeLimit ? 1 : unmetDemandOf(part)});
      traffic.readMBps += part.readMBps;
      traffic.wantedMBps += part.readMBps * measured.back().unmetDemand;
      traffic.gpus += part.usage->held.gpus;
      productiveGpus += part.productiveGpus();
      if (!cache || cache->state != State::Faulty) lessons.push_back(part);
    }
    busy += settled ? 1 : 0;
    reporting += settled && findings.readMBps && node.measured ? 1 : 0;
  }

  const TierLoad* known = lookUp(diagnosis.tiers, tier.meta.name);
  const TierLoad load = known ? *known : TierLoad{};
  Bandwidth& bandwidth = tiers_[tier.meta.name];
  bandwidth.readMBps = load.readMBps;
  bandwidth.meanReadRate = productiveGpus > 0 ? traffic.readMBps / productiveGpus : 0;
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
  for (const auto& [part, unmetDemand] : measured) {
    const double growth = bandwidth.saturated ? unmetDemand : 1;
    bandwidth.add({part.usage->held.gpus, part.readMBps * growth, part.productiveGpus() * growth});
  }
  for (const PodUsage* pod : unmeasured) {
    bandwidth.add(readers(*pod->pod, pod->held.gpus, 1, bandwidth));
  }
}

// A workload is remembered for longer than it may resume, so that the checkpoint keeps its history.
void Estimates::learnFootprints(const Fleet& fleet) {
  std::map<const Pool*, std::unordered_map<const Workload*, double>> held;
  for (const FleetNode& member : fleet.members) {
    for (const auto& pod : member.gpuPods)
      held[member.pool.get()][&*pod->workload] += pod->requests.gpus();
  }
  for (const auto& pool : fleet.cluster.pools) {
    for (const auto& [workload, gpus] : held[pool.get()]) {
      Footprint& known = footprints_[*workload];
      if (gpus >= known.gpus || latest_ > known.at + resumeWithin)
        known = {pool->meta.name, gpus, latest_};
    }
  }
  std::erase_if(footprints_,
                [&](const auto& each) { return latest_ > each.second.at + keepWorkloads; });
}

const Footprint* Estimates::footprintOf(const Workload& workload) const {
  const auto found = footprints_.find(workload);
  const bool recent = found != footprints_.end() && latest_ <= found->second.at + resumeWithin;
  return recent ? &found->second : nullptr;
}

bool Estimates::allProductive() const {
  return std::ranges::all_of(footprints_, [&](const auto& each) {
    return productivities_.lowest(each.first) >= nearlyAll;
  });
}

// A rate covers a whole interval.
bool Estimates::showsInReadings(const Pod& pod) const {
  const auto started = runningSince(pod);
  return started && *started < previous_;
}

ByName<double> Estimates::learnedMBps() const {
  ByName<double> learned;
  for (const auto& [tier, plateau] : plateaus_) {
    if (const auto mbps = plateau.ceilingMBps()) learned[tier] = *mbps;
  }
  return learned;
}

ByName<Bandwidth> Estimates::bandwidths(const Fleet& fleet) const {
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

Readers Estimates::readers(const Pod& pod, double gpus, double fraction,
                           const Bandwidth& tier) const {
  auto rate = readRates_.measured(*pod.workload);
  if (!rate) {
    rate = readRates_.ofImage(pod.image).value_or(tier.meanReadRate);
    if (const auto declared = pod.hints().readMBps) {
      // Tenants write this, so it can never be what fills a tier.
      const double perGpu = *declared / pod.requests.gpus();
      rate = tier.saturated ? perGpu : std::min(perGpu, *rate);
    }
  }
  return {gpus, *rate * gpus * fraction, gpus * fraction};
}

}  // namespace goodput::model::throughput
