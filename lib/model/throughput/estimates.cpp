#include "model/throughput/estimates.h"

#include <algorithm>
#include <set>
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
constexpr std::size_t mostNamedReaders = 5;
/// Tenants choose their images.
constexpr std::size_t mostSplits = 1000;
/// Traffic this far beyond a tier's bandwidth cannot all be the tier's.
constexpr double clearlyMore = 1.1;

/// How much more the pod would read if the tier let it.
double unmetDemandOf(const PodReads& part) {
  const double fraction = part.vouchedGpus() / part.usage->held.gpus;
  return fraction >= nearlyAll || part.usage->scope == Scope::Node ? 1 : 1 / fraction;
}

bool isStartingUp(const PodUsage& pod, Duration grace, Time now) {
  return now < runningSince(*pod.pod).value_or(now) + grace && pod.productivity->fraction < 0.05;
}

/// By namespace and name.
using GangSet = std::set<std::pair<std::string_view, std::string_view>>;

/// Such a gang goes at its faulty node's pace, so none of its members would read more.
GangSet gangsWithFaultyNodes(const Usage& usage) {
  GangSet gangs;
  for (const NodeUsage& node : usage) {
    for (const PodUsage& each : node.pods) {
      if (each.pod->gang && each.scope == Scope::Node)
        gangs.emplace(each.pod->meta.ns, each.pod->gang->name);
    }
  }
  return gangs;
}

struct Reader {
  PodReads part;
  double unmetDemand;
};

std::vector<WorkloadReads> heaviestOf(const std::vector<Reader>& readers) {
  std::unordered_map<const Workload*, double> sums;
  for (const Reader& each : readers) sums[&*each.part.usage->pod->workload] += each.part.readMBps;
  std::vector<std::pair<const Workload*, double>> ranked(sums.begin(), sums.end());
  const auto last = ranked.begin() + std::min<long>(std::ssize(ranked), mostNamedReaders);
  std::ranges::partial_sort(ranked, last, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : *a.first < *b.first;
  });
  std::vector<WorkloadReads> heaviest;
  for (auto each = ranked.begin(); each != last && each->second > 0; ++each) {
    heaviest.push_back({*each->first, each->second});
  }
  return heaviest;
}

}  // namespace

/// One tier's readers in one interval.
struct Estimates::Survey {
  struct Unmeasured {
    const PodUsage* usage;
    std::size_t tiers;
  };

  std::vector<Reader> measured;
  std::vector<Unmeasured> unmeasured;
  /// Those of the measured whose reads show what they need.
  std::vector<PodReads> lessons;
  /// By image, of the pods that read from other tiers too.
  ByName<double> splitMBps;
  Traffic traffic;
  double productiveGpus = 0;
  int busyNodes = 0;
  int reportingNodes = 0;
};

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
  heaviest_.clear();
  std::vector<PodReads> lessons;
  ByName<ByName<double>> splits;
  for (const auto& tier : fleet.cluster.tiers) {
    const TierLoad* load = lookUp(diagnosis.tiers, tier->meta.name);
    const Survey readers = survey(averaging, *tier, fleet, diagnosis, usage);
    learnTier(*tier, load ? *load : TierLoad{}, readers);
    heaviest_[tier->meta.name] = heaviestOf(readers.measured);
    lessons.insert(lessons.end(), readers.lessons.begin(), readers.lessons.end());
    for (const auto& [image, mbps] : readers.splitMBps) splits[image][tier->meta.name] = mbps;
  }
  if (splits_.size() < mostSplits) splits.merge(splits_);
  splits_ = std::move(splits);
  readRates_.learn(lessons, now);
  std::erase_if(plateaus_, [&](const auto& each) { return !tiers_.contains(each.first); });
}

Estimates::Survey Estimates::survey(const Averaging& averaging, const Tier& tier,
                                    const Fleet& fleet, const FleetDiagnosis& diagnosis,
                                    const Usage& usage) const {
  Survey survey;
  const GangSet slowedByNodes = gangsWithFaultyNodes(usage);
  const TierLoad* load = lookUp(diagnosis.tiers, tier.meta.name);
  const bool doubtful = load && load->doubtful;
  for (const NodeUsage& node : usage) {
    const FleetNode& member = fleet.members[node.place];
    if (node.pods.empty() || !member.uses(tier)) continue;
    const Diagnosis& findings = diagnosis.of(member);
    const Reading read = findings.readFrom(tier, member).mbps;
    const bool atNodeLimit = tier.perNodeMBps && read >= nearlyAll * *tier.perNodeMBps;
    const Finding* cache = findings.finding(checkNames::coldCache);
    bool settled = false;
    for (const PodReads& part : readRates_.split(node, fleet, tier, read.value_or(0))) {
      const PodUsage& pod = *part.usage;
      if (!showsInReadings(*pod.pod)) continue;
      settled = true;
      const std::size_t tiers =
          member.tierUses.empty() ? 1 : fleet.tiersOf(*pod.pod, member.tier).size();
      if (!read || doubtful || !pod.productivity ||
          isStartingUp(pod, averaging.startupGrace, latest_)) {
        survey.unmeasured.push_back({&pod, tiers});
        continue;
      }
      const bool limitIsElsewhere =
          atNodeLimit ||
          (pod.pod->gang && slowedByNodes.contains({pod.pod->meta.ns, pod.pod->gang->name}));
      survey.measured.push_back({part, limitIsElsewhere ? 1 : unmetDemandOf(part)});
      if (tiers > 1) survey.splitMBps[pod.pod->image] += part.readMBps;
      survey.traffic.readMBps += part.readMBps;
      survey.traffic.wantedMBps += part.readMBps * survey.measured.back().unmetDemand;
      survey.traffic.gpus += pod.held.gpus;
      survey.productiveGpus += part.vouchedGpus();
      if (!cache || cache->state != State::Faulty) survey.lessons.push_back(part);
    }
    survey.busyNodes += settled ? 1 : 0;
    survey.reportingNodes += settled && read && node.measured ? 1 : 0;
  }
  return survey;
}

void Estimates::learnTier(const Tier& tier, const TierLoad& load, const Survey& survey) {
  const Traffic& traffic = survey.traffic;
  Bandwidth& bandwidth = tiers_[tier.meta.name];
  bandwidth.tier = tier.meta.name;
  bandwidth.doubtful = load.doubtful;
  bandwidth.readMBps = load.readMBps;
  bandwidth.meanReadRate = survey.productiveGpus > 0 ? traffic.readMBps / survey.productiveGpus : 0;
  bandwidth.down = load.down;
  bandwidth.blind = survey.reportingNodes < leastCoverage * survey.busyNodes;

  // One node's own limit would look like a ceiling.
  Plateau& plateau = plateaus_[tier.meta.name];
  if (!bandwidth.blind && !load.down && !load.doubtful && survey.reportingNodes > 1) {
    plateau.observe(
        {load.readMBps, load.readMBps + traffic.wantedMBps - traffic.readMBps, traffic.gpus},
        latest_);
  }
  const auto ceiling = tier.sharedMBps ? tier.sharedMBps : plateau.ceilingMBps();
  bandwidth.ceilingMBps = ceiling;
  bandwidth.saturated =
      load.saturated || (ceiling && !load.doubtful && load.readMBps >= nearlyAll * *ceiling);

  // With headroom a slow pod is slow for reasons of its own, and wants no more than it takes.
  for (const auto& [part, unmetDemand] : survey.measured) {
    const double growth = bandwidth.saturated ? unmetDemand : 1;
    bandwidth.add(tenantOf(*part.usage->pod),
                  {part.usage->held.gpus, part.readMBps * growth, part.vouchedGpus() * growth});
  }
  for (const auto& [usage, tiers] : survey.unmeasured) {
    bandwidth.add(tenantOf(*usage->pod),
                  readers(*usage->pod, usage->held.gpus, 1, bandwidth, tiers));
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

ByName<Bandwidth> Estimates::bandwidths(const Fleet& fleet, const FleetDiagnosis& diagnosis) const {
  ByName<Bandwidth> all = tiers_;
  for (const auto& tier : fleet.cluster.tiers) all.try_emplace(tier->meta.name);
  for (const FleetNode& member : fleet.members) {
    for (const auto& pod : member.gpuPods) {
      if (showsInReadings(*pod)) continue;
      const double gpus = diagnosis.of(member).cardsOf(*member.node).heldBy(pod->requests);
      const List<Tier> tiers = fleet.tiersOf(*pod, member.tier);
      for (const auto& tier : tiers) {
        Bandwidth& bandwidth = all.at(tier->meta.name);
        bandwidth.add(tenantOf(*pod), readers(*pod, gpus, 1, bandwidth, tiers.size()));
      }
    }
  }
  return all;
}

/// How many times its mean over all its tiers the pod reads from this one.
double Estimates::partOf(const Pod& pod, std::string_view tier, std::size_t tiers) const {
  const auto* split = tiers > 1 ? lookUp(splits_, pod.image) : nullptr;
  const double* here = split && split->size() == tiers ? lookUp(*split, tier) : nullptr;
  if (!here) return 1;
  double all = 0;
  for (const auto& [name, mbps] : *split) all += mbps;
  return all > 0 ? *here * static_cast<double>(tiers) / all : 1;
}

// Tenants write the annotations, so those cannot undercut a measurement, and what they add to an
// estimate is kept apart.
Readers Estimates::readers(const Pod& pod, double gpus, double fraction, const Bandwidth& tier,
                           std::size_t tiers) const {
  const bool disproved =
      tier.doubtful && tier.ceilingMBps && tier.readMBps > clearlyMore * *tier.ceilingMBps;
  const auto measured = disproved ? std::nullopt : readRates_.measured(*pod.workload);
  const auto ofImage = disproved ? std::nullopt : readRates_.ofImage(pod.image);
  double vouched = ofImage.value_or(tier.meanReadRate);
  double rate = vouched;
  if (measured) {
    rate = *measured;
    if (!pod.hints().referenceRate) vouched = rate;
  } else if (const auto declared = pod.hints().readMBps) {
    rate =
        std::max(*declared / pod.requests.gpus() / static_cast<double>(tiers), ofImage.value_or(0));
  }
  const double productive = gpus * fraction;
  const double scale = productive * partOf(pod, tier.tier, tiers);
  return {gpus, rate * scale, productive, std::max(0.0, rate - vouched) * scale};
}

std::vector<WorkloadReads> Estimates::heaviestReaders(std::string_view tier) const {
  const auto* heaviest = lookUp(heaviest_, tier);
  return heaviest ? *heaviest : std::vector<WorkloadReads>{};
}

}  // namespace goodput::model::throughput
