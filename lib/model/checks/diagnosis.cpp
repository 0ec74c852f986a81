#include "model/checks/diagnosis.h"

#include <algorithm>

#include "model/checks/checks.h"
#include "model/checks/reads.h"
#include "model/checks/sharing.h"
#include "model/checks/table.h"

namespace goodput::model {
namespace {

/// A check that once had a signal stays in the report, and says what became of it.
std::optional<Verdict> accountForSilence(std::optional<Verdict> verdict, SourceCoverage coverage,
                                         bool hadSignal) {
  const bool faultSeen = verdict && verdict->state == State::Faulty;
  if (!verdict && !hadSignal) return std::nullopt;
  if (!verdict && coverage == SourceCoverage::Clear) return healthy("DeviceGone");
  if (!verdict || (coverage == SourceCoverage::Lost && !faultSeen)) {
    return unknown(checkReasons::noSignal, "its telemetry has stopped");
  }
  return verdict;
}

/// A drive or GPU that fails may then drop off the bus, which must not read as its recovery.
std::optional<Verdict> vanishingOf(const Finding& last, SourceCoverage Sights::* kind,
                                   const Subject& subject) {
  const Sample& sample = subject.sample;
  const auto isListed = [&](const std::string& name) {
    return kind == &Sights::gpus ? std::ranges::count(sample.gpus, name, &Gpu::name) > 0
                                 : std::ranges::count(sample.drives, name, &NvmeDrive::name) > 0;
  };
  if (kind != &Sights::gpus && kind != &Sights::nvme && kind != &Sights::smart) return std::nullopt;
  std::vector<std::string> gone;
  for (const std::string& name : last.devices) {
    if (!isListed(name) && !subject.ignores(name)) gone.push_back(name);
  }
  if (gone.empty()) return std::nullopt;
  Verdict verdict = unknown("DeviceVanished", listSome(gone) + ": at fault, and then gone");
  verdict.nextStep = "If it was taken out on purpose, remove the node's taint.";
  verdict.devices = std::move(gone);
  return verdict;
}

/// Its source has most likely been switched off.
bool isLongSilent(const Finding& finding, Time now) {
  return finding.reason == checkReasons::noSignal && now - finding.since > 1h;
}

void noteMounts(Diagnosis& diagnosis, Subject subject) {
  subject.rule = ruleFor(subject.member.policy.get(), checkNames::mountStalled);
  for (const Mount& mount : subject.sample.mounts) {
    diagnosis.tailLatencySeconds = std::max(diagnosis.tailLatencySeconds, mount.p99Seconds);
    if (!mount.stalled || subject.ignores(mount.name)) continue;
    // Every node has a /dev/md0, and each has its own.
    const bool local = mount.source.starts_with("/dev/");
    const std::string& source = local ? subject.member.name() : mount.source;
    diagnosis.mounts.push_back({source + ' ' + mount.name, isSet(mount.stalled)});
  }
}

/// All but the findings.
Diagnosis measure(const Subject& subject, const Diagnosis& before, const List<NodeJob>& jobs) {
  const Finding* stall = before.finding(checkNames::gpuStalled);
  const FleetNode& member = subject.member;
  const Sample& sample = subject.sample;
  Diagnosis diagnosis{
      .nodeUid = member.node->meta.uid,
      .heardAt = sample.heardAt,
      .gpus = gpuLoads(sample.gpus, subject.powerCurve(), checks::faultyDevices(stall)),
      .localReadMBps = localReadMBps(sample, member),
      .readLatencySeconds = readLatencySeconds(sample)};
  std::vector<TierRead> reads = tierReads(sample, member);
  for (const TierRead& read : reads) {
    if (read.mbps) diagnosis.readMBps = diagnosis.readMBps.value_or(0) + *read.mbps;
    diagnosis.readsGuessed |= read.guessed;
  }
  if (!member.tierUses.empty()) diagnosis.byTier = std::move(reads);
  noteMounts(diagnosis, subject);
  const checks::GpuCensus census = checks::takeCensus(subject, before.seenGpus);
  diagnosis.seenGpus = census.seen;
  diagnosis.expectedCards = census.expected;
  diagnosis.absentCards = census.absent;
  diagnosis.gpuRecord =
      updated(before.gpuRecord, sample, *member.node, member.policy.get(), jobs, subject.now);
  return diagnosis;
}

/// Runs every check on one node's sample. The findings have no times yet.
std::vector<Finding> examine(Subject subject, const Diagnosis& before) {
  const Policy* policy = subject.member.policy.get();
  const Taint* taint = subject.member.node->ownTaint();
  const Sample& sample = subject.sample;
  std::vector<Finding> findings;
  findings.reserve(before.findings.size());

  const auto run = [&](std::string_view name, const auto& check, SourceCoverage Sights::* kind,
                       Scope scope) {
    const SourceCoverage coverage = kind ? sample.sights.*kind : SourceCoverage::None;
    subject.rule = ruleFor(policy, name);
    subject.previous = before.finding(name);
    const Finding* last = subject.previous;
    // A taint proves that there was a signal, even if the report that said so is lost.
    const bool hadSignal =
        (last && (taint || !isLongSilent(*last, subject.now))) || (taint && taint->value == name);
    const bool lacksAgent = taint && last && last->needsAgent && !sample.fromAgent;
    auto verdict =
        accountForSilence(check(subject), lacksAgent ? SourceCoverage::Lost : coverage, hadSignal);
    if (!verdict) return;
    if (taint && last && last->state != State::Healthy) {
      if (verdict->reason == checkReasons::noSignal) verdict->devices = last->devices;
      if (verdict->state == State::Healthy) {
        verdict = vanishingOf(*last, kind, subject).value_or(*verdict);
      }
    }
    const State state = verdict->state;
    if (state != State::Faulty) verdict->scope = scope;
    const bool needsAgent =
        state != State::Healthy &&
        ((last && last->needsAgent) || (state == State::Faulty && sample.fromAgent));
    findings.push_back({std::move(*verdict), std::string(name), {}, false, needsAgent});
  };

  for (const Check& check : builtInChecks()) {
    if (definesCheck(policy, check.name)) continue;
    run(check.name, check.run, check.coverage, check.scope);
  }
  if (!policy || policy->customRules.empty()) return findings;

  for (const CustomRule& custom : policy->customRules) {
    const auto check = [&](const Subject& each) { return checks::custom(custom, each); };
    run(custom.rule.check, check, nullptr, Scope::Node);
  }
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return severityRank(finding.check); });
  return findings;
}

/// Says since when a finding has stood.
void settle(Finding& finding, const Finding* previous, bool warmingUp, Time now) {
  const bool unchanged =
      previous && previous->state == finding.state && previous->scope == finding.scope;
  if (previous && previous->remembered && warmingUp && !unchanged &&
      finding.state != State::Faulty) {
    finding = *previous;
  } else {
    finding.since = unchanged ? previous->since : now;
  }
}

State healthOf(const Diagnosis& diagnosis, const Policy* policy) {
  std::optional<State> worst;
  for (const Finding& finding : diagnosis.findings) {
    if (!effectiveRuleOf(policy, finding.check).bearsOnHealth) continue;
    const State state = finding.scope == Scope::Node ? finding.state : State::Healthy;
    worst = std::max(worst.value_or(state), state);
  }
  return worst.value_or(State::Unknown);
}

void conclude(Diagnosis& diagnosis, std::vector<Finding> findings, const Diagnosis& before,
              const FleetNode& member, bool warmingUp, Time now) {
  for (Finding& finding : findings) {
    if (!finding.remembered) settle(finding, before.finding(finding.check), warmingUp, now);
  }
  // Nearly every sample leaves them as they were.
  if (std::ranges::equal(findings, before.findings)) {
    diagnosis.findings = before.findings;
  } else {
    findings.shrink_to_fit();
    diagnosis.findings = std::move(findings);
  }
  diagnosis.health = healthOf(diagnosis, member.policy.get());
}

const Diagnosis nothingKnown;

}  // namespace

TierRead Diagnosis::readFrom(const Tier& tier, const FleetNode& member) const {
  if (byTier.empty() && member.tier.get() == &tier) {
    return {{}, readMBps, readsGuessed, std::ranges::any_of(mounts, &ProbedMount::stalled)};
  }
  const auto found = std::ranges::find(byTier, tier.meta.name, &TierRead::tier);
  return found == byTier.end() ? TierRead{} : *found;
}

const Finding* Diagnosis::finding(std::string_view check) const {
  const Finding* found = std::ranges::find(findings, check, &Finding::check);
  return found == findings.end() ? nullptr : found;
}

const Finding* Diagnosis::rootCause() const {
  return rootCause([](const Finding&) { return true; });
}

const Finding* Diagnosis::rootCause(const std::function<bool(const Finding&)>& counts) const {
  const auto isCause = [&](const Finding& each) {
    return each.state == State::Faulty && counts(each);
  };
  const Finding* found = std::ranges::find_if(findings, isCause);
  if (found == findings.end()) return nullptr;
  // A scrub may be of any array, such as the boot mirror, and cannot slow a remote tier.
  const bool scrub = found->check == checkNames::raidSyncing;
  const Finding* remote = scrub ? finding(checkNames::remoteStorageSlow) : nullptr;
  return remote && isCause(*remote) ? remote : found;
}

const Shared<Diagnosis>* FleetDiagnosis::find(std::string_view node, std::size_t place) const {
  if (place < nodes.size() && nodes[place].node == node) return &nodes[place].diagnosis;
  const auto found = std::ranges::lower_bound(nodes, node, std::less<>(), &Entry::node);
  return found != nodes.end() && found->node == node ? &found->diagnosis : nullptr;
}

const Diagnosis& FleetDiagnosis::of(std::string_view node, std::size_t place) const {
  const auto* found = find(node, place);
  return found ? **found : nothingKnown;
}

FleetDiagnosis diagnose(const Fleet& fleet, const Observations& observations,
                        const FleetDiagnosis& previous, Time now) {
  struct Examined {
    const FleetNode& member;
    const Diagnosis& before;
    std::shared_ptr<Diagnosis> after;
  };
  std::vector<Examined> examined;
  std::vector<const Diagnosis*> latest;
  FleetDiagnosis next;
  next.nodes.reserve(fleet.members.size());

  for (const FleetNode& member : fleet.members) {
    const auto* known = previous.find(member.name(), member.place);
    // A new node under an old name inherits nothing.
    if (known && (*known)->nodeUid != member.node->meta.uid) known = nullptr;

    auto sample = observations.newSample(member);
    Shared<Diagnosis> diagnosis = known ? *known : nullptr;
    if (sample || !known) {
      if (!sample) sample.emplace();
      const Diagnosis& before = known ? **known : nothingKnown;
      Subject subject{.member = member,
                      .sample = *sample,
                      .podSamples = observations.pods,
                      .now = now,
                      .last = observations.last};
      auto after = std::make_shared<Diagnosis>(measure(subject, before, observations.jobs));
      subject.measured = after.get();
      conclude(*after, examine(subject, before), before, member, observations.warmingUp, now);
      examined.push_back({member, before, after});
      diagnosis = std::move(after);
    }
    latest.push_back(diagnosis.get());
    next.nodes.push_back({member.name(), std::move(diagnosis)});
  }

  const SharedTroubles troubles(fleet, latest, previous.tiers);
  next.tiers = troubles.tiers();
  for (const auto& [member, before, after] : examined) {
    if (auto widened = troubles.widen(*after, member)) {
      conclude(*after, std::move(*widened), before, member, observations.warmingUp, now);
    }
  }
  return next;
}

}  // namespace goodput::model
