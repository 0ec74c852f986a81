// The encoders against the CRDs, from values in which every optional part is present.
#include "api/scaling/status.h"

#include <gmock/gmock.h>

#include <memory>
#include <set>

#include "api/node_report.h"
#include "api/placement.h"
#include "api/scaling/queue_report.h"
#include "api/statuses.h"
#include "api/storage/status.h"
#include "api/workload_autoscaler.h"
#include "api/workload_report.h"
#include "server.h"

namespace goodput::schema {
namespace {

using namespace ::testing;
using namespace model;

const Time now{500'000h};
const Workload job{"Job", "ml", "train", "uid"};

template <typename T>
Shared<T> shared(T value) {
  return std::make_shared<const T>(std::move(value));
}

Economics fullEconomics() {
  const Amount some{1, 8, 32};
  Split split{.productive = some,
              .idle = some,
              .unmeasured = some,
              .basis = Basis::Power,
              .lowPower = some};
  split.addBadput({"RaidDegraded", "gpu-0"}, some);
  return {.split = split, .priced = true};
}

Totals fullTotals() { return {now - 1h, now, fullEconomics().split, {{"GpuXid", {1, 8, 32}}}}; }

/// As StatusWriter completes it.
Json withConditions(Json status) {
  api::addConditions(status, {{"Ready", true, "Reconciled", "All is well."}}, 1, {}, now);
  return status;
}

Json policyStatus() { return withConditions(api::encodePolicyStatus({})); }

Json poolStatus() {
  return withConditions(api::encodePoolStatus(
      {.prices = {.source = PriceSource::OpenCost}},
      {.economics = fullEconomics(), .totals = fullTotals()},
      {{"nvme", 35.26, 0.56, "Its reads fit."}}, {{{{{{"zone", "a"}}, 32}}, now}, "It is down."}));
}

Json tierStatus() {
  const scaling::StepChange change{.ours = true, .proof = scaling::StepChange::Proof::Confirmed};
  const scaling::TierPlan plan{shared(Tier{}),
                               {{job, 900}},
                               {{"ml"}},
                               {{.state = {.lastChange = change},
                                 .step = Step{},
                                 .present = {{.provenMBps = 1}},
                                 .nextChange = now}}};
  Json status = api::encodeTierStatus(plan, {.readMBps = 900, .measuredNodes = 1}, {});
  status["appetites"] = api::encodeAppetites({{"image", 100}});
  return withConditions(status);
}

scaling::Decision fullHold() {
  return {.workload = job,
          .since = now,
          .queue = "cost",
          .tier = "slow",
          .position = 1,
          .startsBy = now,
          .options = {{.pool = "h100", .marginalCost = 5}}};
}

Json autoscalerStatus() {
  scaling::Plan plan;
  plan.decisions = {fullHold(), {.node = "gpu-0"}, {.pool = "h100"}};
  plan.steerings = {
      {.pool = "h100", .nodePool = "a", .nodeGroup = "b", .limits = {{"nvidia.com/gpu", 8}}}};
  return withConditions(api::encodeAutoscalerStatus(plan));
}

Json queueReport() {
  const scaling::Plan plan{shared(scaling::Autoscaler{})};
  const scaling::Decision decision = fullHold();
  return api::encodeQueueReport({{&plan, &decision}}, true, now);
}

Json workloadAutoscalerStatus() {
  const replicas::Trial trial{
      .baseline = {{.progressPerSecond = 1, .hourlyCost = 32, .workingPower = 0.6}},
      .setback = {{.at = now}}};
  return withConditions(api::encodeWorkloadAutoscalerStatus(replicas::Plan{}, trial));
}

Json nodeReport() {
  const FleetNode member{.node = shared(Node{}),
                         .policy = shared(Policy{}),
                         .pool = shared(Pool{.networkMBps = 1000, .ioCpus = 8}),
                         .tier = shared(Tier{.perNodeMBps = 1000})};
  Finding finding{{.state = State::Faulty, .evidence = "md0", .nextStep = "Wait.", .timeLeft = 1h},
                  "RaidDegraded",
                  now};
  finding.devices = {"md0"};
  finding.needsAgent = true;
  const Diagnosis diagnosis{.findings = {finding},
                            .readMBps = 1,
                            .localReadMBps = 1,
                            .readLatencySeconds = 1,
                            .seenGpus = {1, 7},
                            .gpuRecord = {.marks = {{"GPU-0", GpuRecord::Gauge::LastXid, 79}},
                                          .faults = {{"GpuXid", "GPU-0", "Xid 79", "boot", now}},
                                          .watched = 1,
                                          .tested = true}};
  const TaintRecord record{.checks = {"RaidDegraded"},
                           .offences = {now},
                           .observed = true,
                           .displaced = true,
                           .releaseAt = now,
                           .message = "Why."};
  const NodeAccount account{.economics = fullEconomics(), .causedHourlyCost = 1};
  return api::encodeNodeReport(member, diagnosis, &record, &account, now);
}

Json workloadReport() {
  WorkloadAccount account{.nodes = {"gpu-0"}, .economics = fullEconomics(), .totals = fullTotals()};
  account.ended = now;
  account.powerLevels = {{"h100", 0.6}};
  return api::encodeWorkloadReport(job, account, now);
}

void strikeOut(std::set<std::string>& paths, const Json& value, const std::string& path) {
  paths.erase(path);
  if (!value.is_structured()) return;
  for (const auto& child : value.items()) {
    strikeOut(paths, child.value(), pathTo(path, value.is_array() ? "[]" : child.key()));
    if (value.is_object()) strikeOut(paths, child.value(), pathTo(path, "{}"));
  }
}

TEST(Statuses, AFullOnePassesStrictValidationAndUsesEveryField) {
  const ByName<Json> statuses{{api::policies.name, policyStatus()},
                              {api::pools.name, poolStatus()},
                              {api::tiers.name, tierStatus()},
                              {api::autoscalers.name, autoscalerStatus()},
                              {api::workloadAutoscalers.name, workloadAutoscalerStatus()},
                              {api::nodeReports.name, nodeReport()},
                              {api::queueReports.name, queueReport()},
                              {api::workloadReports.name, workloadReport()}};
  Server server;
  for (const Crd& crd : crds()) {
    if (crd.fields("status").empty()) continue;
    SCOPED_TRACE(crd.kind.name);
    const Json& status = statuses.at(crd.kind.name);
    EXPECT_THAT(Json::diff(status, server.store(crd, status)).dump(), "[]");

    std::set<std::string> unwritten;
    for (const Field& field : crd.fields("status")) unwritten.insert(field.path());
    strikeOut(unwritten, status, "status");
    EXPECT_THAT(unwritten, IsEmpty());
  }
}

}  // namespace
}  // namespace goodput::schema
