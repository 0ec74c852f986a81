#include "controllers/accounting/accounting_controller.h"

#include "api/devices.h"
#include "api/economics.h"
#include "api/fields.h"
#include "api/kinds.h"
#include "api/placement.h"
#include "api/pod.h"
#include "api/workload_report.h"
#include "controllers/clock.h"
#include "model/placement/storage.h"

namespace goodput::controllers {
namespace {

model::Shared<model::FleetDiagnosis> faultsAndTraffic(model::FleetDiagnosis fleet) {
  for (auto& [node, whole] : fleet.nodes) {
    model::Diagnosis digest = *whole;
    digest.gpus = std::vector<model::GpuLoad>();
    std::vector<model::Finding> faults;
    for (const model::Finding& finding : whole->findings) {
      if (finding.state == model::State::Faulty) faults.push_back(finding);
    }
    digest.findings = std::move(faults);
    whole = std::make_shared<const model::Diagnosis>(std::move(digest));
  }
  return std::make_shared<const model::FleetDiagnosis>(std::move(fleet));
}

}  // namespace

AccountingController::AccountingController(const Context& context, const Collector& collector,
                                           BillKeeper& bill, Results& results)
    : context_(context),
      collector_(collector),
      bill_(bill),
      results_(results),
      books_(context.interval),
      queue_({.name = "accounting", .maxBackoff = context.interval},
             [this](const auto&) { return reconcile(); }) {
  // Rates take two samples. Any sooner, a loss would be booked before its cause could be seen.
  queue_.addAfter("fleet", collector.startedAt() + context.interval * 3 / 2 - now());
}

std::optional<model::Duration> AccountingController::reconcile() {
  const model::Time began = now();
  if (!restored_) restoreWorkloads();
  const auto health = results_.health.get();
  if (!health || !bill_.synced()) return context_.interval / 4;
  const model::Fleet& fleet = *health->fleet;
  restoreNewPools(fleet);
  warnOfBadInput(fleet);
  noteUnwatched(bill_.resume());
  if (!results_.assessment.get()) noteUnwatched(books_.earliestOpen());
  auto ended =
      unwatchedSince_ ? podsEndedSince(*unwatchedSince_, fleet) : std::vector<model::EndedPod>();

  Assessment assessment{
      now(), health->fleet, faultsAndTraffic(*health->diagnosis),
      model::measureUsage(fleet, *health->diagnosis, collector_.podSamples(), &powerLevels_)};
  model::addEndedPods(assessment.usage, std::move(ended), fleet, *health->diagnosis);
  powerLevels_.learn(assessment.usage, assessment.at);
  learnReadRates(assessment);
  const std::lock_guard lock(entering_);
  if (closed_) return std::nullopt;
  assessment.accounts = books_.record(fleet, assessment.usage, assessment.at);
  for (auto& [workload, account] : assessment.accounts.workloads) {
    account.powerLevels = powerLevels_.byPool(workload);
  }
  assessment.hourlySavings = measureSavings(assessment, *health);
  bill_.record(assessment);
  unwatchedSince_.reset();
  results_.assessment.publish(std::move(assessment));
  return began + context_.interval - now();
}

void AccountingController::closeBooks() {
  const std::lock_guard lock(entering_);
  closed_ = true;
}

void AccountingController::restoreWorkloads() {
  context_.client.list(api::workloadReports.path(), [&](json::View report) {
    const model::Workload workload = api::decodeReportedWorkload(report);
    if (const auto totals = api::decodeTotals(report["status"]["totals"])) {
      books_.restoreWorkload(workload, *totals, api::decodeTime(report["status"]["ended"]));
    }
    powerLevels_.restore(workload, api::decodePowerLevels(report), now());
  });
  restored_ = true;
}

// Not only at start-up: a pool that is restored from a backup brings its totals with it.
void AccountingController::restoreNewPools(const model::Fleet& fleet) {
  for (const auto& pool : fleet.cluster.pools) {
    if (knownPools_.contains(pool->meta.uid)) continue;
    const auto stored = context_.client.find(api::pools.pathOf(pool->meta));
    const auto totals = stored ? api::decodeTotals((*stored)["status"]["totals"]) : std::nullopt;
    if (totals) books_.restorePool(pool->meta.uid, *totals);
    knownPools_.insert(pool->meta.uid);
  }
}

void AccountingController::noteUnwatched(std::optional<model::Time> since) {
  if (since) unwatchedSince_ = std::min(unwatchedSince_.value_or(*since), *since);
}

// The cache has no finished pods, since a batch cluster keeps far more of them than running ones.
std::vector<model::EndedPod> AccountingController::podsEndedSince(model::Time since,
                                                                  const model::Fleet& fleet) const {
  const model::Devices devices = context_.caches.devices.devices();
  std::vector<model::EndedPod> ended;
  const auto consider = [&](json::View object) {
    const auto at = api::decodeFinishedAt(object);
    if (at <= since) return;
    auto pod = model::recounted(std::make_shared<const model::Pod>(api::decodePod(object)), devices,
                                fleet.cluster.pools);
    if (pod->requests.gpus() > 0) ended.push_back({std::move(pod), std::min(*at, now())});
  };
  context_.client.list(api::pods.path(), consider, {.fields = api::finishedPods});
  return ended;
}

model::Savings AccountingController::measureSavings(const Assessment& assessment,
                                                    const Health& health) {
  using namespace model::scaling;
  const auto plans = results_.scaling.get();
  const auto tiers = results_.tiers.get();
  return savings_.measure(*assessment.fleet, assessment.usage, health.records,
                          plans ? *plans : std::span<const Plan>(),
                          tiers ? *tiers : std::span<const TierPlan>(), assessment.at);
}

void AccountingController::learnReadRates(Assessment& assessment) {
  const auto& tiers = assessment.fleet->cluster.tiers;
  std::erase_if(appetites_, [&](const auto& each) { return !model::named(tiers, each.first); });
  for (const auto& tier : tiers) {
    const std::string& name = tier->meta.name;
    if (!appetites_.contains(name)) {
      const auto stored = context_.client.find(api::tiers.pathOf(tier->meta));
      if (stored) appetites_[name].restore(api::decodeAppetites(stored->root()), assessment.at);
    }
    model::placement::learnReadRates(appetites_[name], *tier, *assessment.fleet,
                                     *assessment.diagnosis, assessment.usage, assessment.at);
    assessment.appetites[name] = appetites_[name].ofImages();
  }
}

void AccountingController::warnOfBadInput(const model::Fleet& fleet) {
  decltype(warnings_) standing;
  for (const auto& pod : fleet.cluster.pods) {
    for (const std::string& problem : pod->hints().problems) {
      if (warnings_.contains(*standing.emplace(pod->meta.uid, problem).first)) continue;
      context_.events.record(
          {api::pods.referTo(pod->meta), kube::EventType::Warning, "MalformedAnnotation", problem});
    }
  }
  const model::Devices devices = context_.caches.devices.devices();
  for (const auto& [kind, claims] : {std::pair(&api::dra::claims, devices.claims),
                                     std::pair(&api::dra::templates, devices.templates)}) {
    if (!claims || !context_.caches.devices.synced()) continue;
    for (const auto& claim : *claims) {
      const std::string problem = model::problemOf(*claim, devices);
      if (problem.empty() || warnings_.contains(*standing.emplace(claim->meta.uid, problem).first))
        continue;
      context_.events.record({kind->referTo(claim->meta), kube::EventType::Warning,
                              "MalformedClaim",
                              "Goodput cannot count its GPUs, because " + problem + '.'});
    }
  }
  warnings_ = std::move(standing);
}

}  // namespace goodput::controllers
