#include "controllers/reports/node_reports.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/node_report.h"
#include "controllers/clock.h"
#include "controllers/once.h"
#include "controllers/sweep.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;

ReportDigest digestOf(const model::FleetNode& member, const model::Diagnosis& diagnosis,
                      const model::TaintRecord* record, const model::NodeAccount* account) {
  ReportDigest digest;
  mix(digest.facts, member.node->meta.uid, member.hourlyPrice, diagnosis.health);
  if (member.pool) {
    mix(digest.facts, member.pool->meta.name, member.pool->networkMBps, member.pool->ioCpus);
  }
  if (member.tier) mix(digest.facts, member.tier->perNodeMBps);
  if (member.policy) mix(digest.facts, member.policy->meta.name);
  for (const model::Finding& finding : diagnosis.findings) {
    // A fault's timers must be stored before a crash can lose them. A fleet-wide change, as when
    // monitoring stops, must not flood the API server.
    const bool urgent =
        finding.state == model::State::Faulty && finding.scope == model::Scope::Node;
    mix(urgent ? digest.urgentFacts : digest.facts, finding.check, finding.state, finding.reason);
    if (!digest.timeLeft) digest.timeLeft = finding.timeLeft;
  }
  const model::GpuRecord& gpus = diagnosis.gpuRecord;
  mix(digest.facts, diagnosis.seenGpus.cards, diagnosis.seenGpus.devices, gpus.watched,
      gpus.roster);
  // A mark that is lost would make an old Xid look new to the next leader.
  for (const auto& mark : gpus.marks) mix(digest.urgentFacts, mark.gauge, mark.value);
  for (const auto& fault : gpus.faults)
    mix(digest.urgentFacts, fault.at.time_since_epoch().count());
  if (record) {
    mix(digest.urgentFacts, record->standing, record->checks.size(), record->offences.size(),
        record->releaseAt.has_value(), record->displaced);
  }
  if (account) digest.split = account->economics.split;
  return digest;
}

const model::NodeAccount* accountOf(const Assessment* assessment, const std::string& node) {
  return assessment ? model::lookUp(assessment->accounts.nodes, node) : nullptr;
}

}  // namespace

NodeReports::NodeReports(const Context& context, const Results& results)
    : context_(context),
      results_(results),
      store_(context.client, api::nodeReports),
      writes_({.name = "node reports", .workers = 2, .keysPerSecond = 50, .burst = 100},
              once([this](const auto& node) { reconcile(node); })),
      sweeps_({.name = "node report sweep"}, once([this](const auto&) { sweep(); })),
      health_(sweepAfter(results.health, sweeps_)),
      assessment_(results.assessment.subscribe([this] { sweeps_.add("fleet"); })) {}

void NodeReports::sweep() {
  if (!store_.stubs().synced()) return sweeps_.addAfter("fleet", 100ms);
  const auto health = results_.health.get();
  const auto assessment = results_.assessment.get();
  const model::Fleet& fleet = *health->fleet;

  for (const model::FleetNode& member : fleet.members) {
    const std::string& name = member.name();
    const model::Diagnosis& diagnosis = health->diagnosis->of(member);
    // A fault's evidence, such as a rebuild's progress, is what people look at.
    const int intervals = diagnosis.health == model::State::Faulty ? 8 : 115;
    const auto due = schedules_[name].consider(
        name,
        digestOf(member, diagnosis, model::lookUp(health->records, name),
                 accountOf(assessment.get(), name)),
        {context_.interval, std::min<model::Duration>(context_.interval * intervals, 29min)},
        now());
    if (due == ReportSchedule::Due::Now) {
      writes_.addUrgent(name);
    } else if (due == ReportSchedule::Due::Soon || !store_.stubs().find("", name)) {
      writes_.add(name);
    }
  }
  for (const auto stubs = store_.stubs().list(); const auto& stub : *stubs) {
    if (!fleet.member(stub->meta.name)) writes_.add(stub->meta.name);
  }
  std::erase_if(schedules_, [&](const auto& each) { return !fleet.member(each.first); });
}

void NodeReports::reconcile(const std::string& node) {
  const auto health = results_.health.get();
  const auto assessment = results_.assessment.get();
  const model::FleetNode* member = health->fleet->member(node);
  const auto stub = store_.stubs().find("", node);
  // The garbage collector would delete a namesake's report under us. The next sweep makes a new
  // one.
  if (!member || (stub && stub->ownerUid != member->node->meta.uid)) return store_.remove("", node);

  store_.write(api::newNodeReport(*member->node),
               api::encodeNodeReport(*member, health->diagnosis->of(node),
                                     model::lookUp(health->records, node),
                                     accountOf(assessment.get(), node), now()));
}

}  // namespace goodput::controllers
