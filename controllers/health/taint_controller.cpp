#include "controllers/health/taint_controller.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/kinds.h"
#include "api/node.h"
#include "api/node_report.h"
#include "controllers/clock.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;
using Standing = model::TaintRecord::Standing;

bool sameInputs(const model::FleetNode& member, const model::Fleet& last) {
  // Most members keep their place, which spares a search by name.
  const std::size_t place = member.place;
  const bool stayed = place < last.members.size() && last.members[place].node == member.node;
  const model::FleetNode* before = stayed ? &last.members[place] : last.member(member.name());
  return before && before->node == member.node && before->policy == member.policy &&
         before->pool == member.pool && before->tier == member.tier &&
         before->tierUses == member.tierUses;
}

}  // namespace

TaintController::TaintController(const Context& context, const Collector& collector,
                                 const NodeJobs& jobs, Latest<Health>& results)
    : context_(context),
      collector_(collector),
      jobs_(jobs),
      results_(results),
      queue_({.name = "taints", .maxBackoff = 5s}, [this](const auto&) { return reconcile(); }) {
  const auto atOnce = [this] { queue_.add("fleet"); };
  // Samples and heartbeats never stop coming, so one pass takes all those of a short while.
  const auto soon = [this, delay = std::min<model::Duration>(context.interval / 4, 1s)] {
    queue_.addAfter("fleet", delay);
  };
  subscriptions_ = {collector.stateChanged.subscribe(atOnce), collector.sampled.subscribe(soon),
                    context.caches.specsChanged.subscribe(atOnce),
                    context.caches.nodesChanged.subscribe(soon), jobs.changed.subscribe(soon)};
  atOnce();
}

std::optional<model::Duration> TaintController::reconcile() {
  if (!health_.diagnosis) restore();
  health_.mayTaint = context_.permissions.allow("patch", api::nodes) &&
                     context_.permissions.allow("patch", api::nodes, "status");
  diagnose(context_.caches.fleet());

  model::HealthSettings settings{.taintKey = context_.taintKey,
                                 .mayTaint = health_.mayTaint,
                                 .jobs = jobs_.list(),
                                 .widespread = widespread_,
                                 .interval = context_.interval};
  const auto autoscalers = context_.caches.autoscalers.list();
  for (const auto& autoscaler : *autoscalers) {
    std::ranges::copy(autoscaler->replacements, std::back_inserter(settings.replacements));
  }
  health_.at = now();
  model::HealthPlan plan =
      model::planHealth(*health_.fleet, *health_.diagnosis, health_.records, settings, health_.at);
  announce(plan.records);
  announce(plan.tallies);
  widespread_ = std::move(plan.widespread);
  health_.records = std::move(plan.records);
  health_.tests = std::move(plan.tests);
  health_.tallies = std::move(plan.tallies);
  const bool done = carryOut(plan.edits);
  results_.publish(health_);

  // The edits have changed what the tallies count and what the budgets allow.
  if (!plan.edits.empty()) return done ? 0ms : 1s;
  const model::Time next = now() + context_.interval;
  return std::min(next, plan.nextChange.value_or(next)) - now();
}

void TaintController::restore() {
  model::FleetDiagnosis remembered;
  context_.client.list(api::nodeReports.path(), [&](json::View report) {
    const std::string node = report["metadata"]["name"].string();
    const auto status = report["status"];
    remembered.nodes.push_back(
        {node, std::make_shared<const model::Diagnosis>(api::decodeDiagnosis(status))});
    if (status["taint"]) health_.records[node] = api::decodeTaintRecord(status);
  });
  std::ranges::sort(remembered.nodes, {}, &model::FleetDiagnosis::Entry::node);
  health_.diagnosis = std::make_shared<const model::FleetDiagnosis>(std::move(remembered));
}

void TaintController::diagnose(const model::Shared<model::Fleet>& fleet) {
  const bool warmingUp =
      now() - collector_.startedAt() < telemetry::staleIntervals * context_.interval;
  const bool afresh = std::exchange(warmingUp_, warmingUp) != warmingUp || !health_.fleet;
  const auto changes = collector_.store().changesSince(diagnosed_);

  const auto newSample = [&](const model::FleetNode& member) -> std::optional<model::Sample> {
    const std::string& uid = member.node->meta.uid;
    if (!afresh && !changes.nodes.contains(uid) && sameInputs(member, *health_.fleet)) {
      return std::nullopt;
    }
    return collector_.store().sample(uid);
  };
  health_.diagnosis = std::make_shared<const model::FleetDiagnosis>(
      model::diagnose(*fleet, {newSample, collector_.podSamples(), warmingUp, false, jobs_.list()},
                      *health_.diagnosis, now()));
  health_.fleet = fleet;
  diagnosed_ = changes.revision;
}

void TaintController::announce(const model::ByName<model::TaintRecord>& records) const {
  for (const auto& [name, record] : records) {
    const model::TaintRecord* before = model::lookUp(health_.records, name);
    if (before && before->standing == record.standing) continue;
    if (record.standing != Standing::WouldTaint && record.standing != Standing::HeldByBudget)
      continue;
    context_.events.record(
        {api::nodes.referTo(health_.fleet->member(name)->node->meta), kube::EventType::Warning,
         record.standing == Standing::WouldTaint ? "WouldTaint" : "HeldByBudget", record.message});
  }
}

void TaintController::announce(const model::ByName<model::PolicyTally>& tallies) const {
  for (const auto& policy : health_.fleet->cluster.policies) {
    for (const model::WidespreadRule& rule : tallies.at(policy->meta.name).widespread) {
      const auto* before = model::lookUp(widespread_, policy->meta.name, rule.check);
      if (before && before->since) continue;
      context_.events.record({api::policies.referTo(policy->meta), kube::EventType::Warning,
                              "RuleWidespread", rule.describe() + ", so it adds no taint."});
    }
  }
}

bool TaintController::carryOut(const std::vector<model::TaintEdit>& edits) {
  bool done = true;
  for (const model::TaintEdit& edit : edits) {
    // A long run of writes must not go on into a pause. The next pass follows at once.
    if (context_.caches.pause() != health_.pause()) break;
    try {
      write(edit);
    } catch (const kube::ApiError& error) {
      spdlog::warn("cannot write taints node={} cause=\"{}\"", edit.node->meta.name, error.what());
      done = false;
      // With no answer the others would only wait as long. A refusal concerns one node alone.
      if (error.code == 0) break;
    }
  }
  return done;
}

void TaintController::write(const model::TaintEdit& edit) {
  const model::Meta& node = edit.node->meta;
  const std::string path = api::nodes.pathOf(node);
  try {
    context_.caches.nodes.accept(
        context_.client.patch(path, kube::PatchType::Merge, api::taintsPatch(edit)).root());
  } catch (const kube::ApiError& error) {
    if (!error.isConflict()) throw;
    // Someone wrote first. The next pass plans again from what they wrote.
    context_.caches.nodes.accept(context_.client.get(path).root());
    return;
  }
  health_.records[node.name] = edit.record;
  spdlog::info("wrote taints node={} reason={} message=\"{}\"", node.name, edit.reason,
               edit.message);
  const bool stillFaulty = edit.record.standing != Standing::Clear;
  context_.events.record({api::nodes.referTo(node),
                          stillFaulty ? kube::EventType::Warning : kube::EventType::Normal,
                          edit.reason, edit.message});
}

}  // namespace goodput::controllers
