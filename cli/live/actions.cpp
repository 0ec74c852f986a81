#include "cli/live/actions.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/fields.h"
#include "cli/output/figures.h"
#include "model/checks/names.h"
#include "model/economics/split.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

// A smaller share of the bill is the noise of any working fleet.
constexpr double notableShare = 0.02;

void addFaults(std::vector<Action>& actions, const Objects& reports) {
  for (const auto& report : reports) {
    const auto status = report["status"];
    const auto check = worstCheck(status);
    if (check["state"].text() != "Faulty" || check["scope"].text() != "Node") continue;
    actions.push_back({status["causedHourlyCost"].number() > 0 ? status["causedHourlyCost"].number()
                                                               : std::nullopt,
                       fmt::format("{} has {}: {}.", nameOf(report), check["name"].text(),
                                   check["evidence"].text()),
                       check["nextStep"].string(), "explain node/" + nameOf(report)});
  }
}

/// A loss that no one node is to blame for. Absent for the rest, which their nodes account for.
std::optional<Action> actionOn(const Bill::Loss& loss, const json::Document& pool,
                               const Objects& reports) {
  const std::string name = nameOf(pool);
  if (loss.cause == model::unexplained) {
    return Action{{},
                  fmt::format("The pool {} loses {} of its GPU time to no known cause.", name,
                              percent(loss.fraction)),
                  "A missing signal may hide it.",
                  "doctor"};
  }
  for (const auto& report : reports) {
    const auto check = worstCheck(report["status"]);
    if (report["status"]["pool"].text() != name || check["name"].text() != loss.cause ||
        check["scope"].text() == "Node") {
      continue;
    }
    const auto advice = pool["status"]["advice"].items();
    const bool advised = !advice.empty() && check["scope"].text() == "Shared";
    return Action{{},
                  fmt::format("The pool {} loses {} of its GPU time to {}: {}.", name,
                              percent(loss.fraction), loss.cause, check["evidence"].text()),
                  advised ? describeAdvice(advice.front()) : check["nextStep"].string(),
                  "explain pool/" + name};
  }
  return std::nullopt;
}

/// Goodput has priced that step, so it comes before general advice.
void pointToAStepThatPays(Action& action, const Objects& tiers) {
  for (const auto& tier : tiers) {
    if (tier["status"]["decision"]["action"].text() != "ScaleUp") continue;
    action.nextStep = "A faster step of the tier " + nameOf(tier) + " pays.";
    action.command = "explain tier/" + nameOf(tier);
  }
}

void addWaste(std::vector<Action>& actions, const json::Document& pool, const Objects& tiers,
              const Objects& reports) {
  const Bill bill(pool["status"]["economics"]);
  for (const Bill::Loss& loss : bill.losses) {
    auto action = loss.fraction < notableShare ? std::nullopt : actionOn(loss, pool, reports);
    if (!action) continue;
    if (loss.cause == model::checkNames::remoteStorageSlow) pointToAStepThatPays(*action, tiers);
    action->hourlyCost = bill.ifPriced(loss.cost);
    actions.push_back(*action);
  }
  if (bill.idle > notableShare * bill.cost) {
    actions.push_back({bill.idle,
                       fmt::format("No pod holds {} of the pool {}.",
                                   percent(bill.idle / bill.cost), nameOf(pool)),
                       "Fill it or shrink it.", "nodes"});
  }
  if (bill.unmeasured > notableShare * bill.cost) {
    actions.push_back({bill.unmeasured,
                       fmt::format("{} of the pool {} has no GPU telemetry.",
                                   percent(bill.unmeasured / bill.cost), nameOf(pool)),
                       "", "doctor"});
  }
}

}  // namespace

std::vector<Action> actionsFor(const Objects& pools, const Objects& tiers,
                               const Objects& nodeReports, const std::vector<Decision>& decisions,
                               model::Time now) {
  std::vector<Action> actions;
  addFaults(actions, nodeReports);
  for (const auto& pool : pools) addWaste(actions, pool, tiers, nodeReports);
  for (const Decision& decision : decisions) {
    const model::Workload workload = decision.workload();
    if (!decision.holds() || workload.name.empty()) continue;
    const auto since = api::decodeTime(decision.entry["since"]).value_or(now);
    actions.push_back(
        {{},
         fmt::format("{} {} held for {}: {}.", describe(workload),
                     decision.enforced() ? "has been" : "would have been", span(now - since),
                     decision.entry["reason"].text()),
         "",
         fmt::format("explain -n {} {}/{}", workload.ns, workload.kind, workload.name)});
  }
  const auto unpriced = std::ranges::count_if(nodeReports, [](const json::Document& report) {
    return !report["status"]["economics"]["hourlyCost"];
  });
  if (unpriced > 0) {
    actions.push_back(
        {{}, "No price is set for " + model::counted(unpriced, "node") + '.', "", "doctor"});
  }
  std::ranges::stable_sort(actions, std::greater(), &Action::hourlyCost);
  return actions;
}

}  // namespace goodput::cli
