#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iterator>

#include "api/economics.h"
#include "cli/commands/commands.h"
#include "cli/live/actions.h"
#include "cli/live/pauses.h"
#include "cli/live/tiers.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "cli/output/table.h"
#include "kube/time.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

constexpr std::size_t mostActions = 4;
constexpr std::size_t mostPools = 6;

struct Status {
  Objects pools;
  /// By health, and by the state of their taint.
  model::ByName<int> nodes;
  std::size_t nodeCount = 0;
  Bill bill;
  std::vector<Action> actions;
  model::List<model::Pause> pauses;
  Objects tiers;

  int count(std::string_view state) const {
    const int* found = model::lookUp(nodes, state);
    return found ? *found : 0;
  }
};

/// These come before all else: until such a rule is mended, its findings crowd out real faults.
std::vector<Action> widespreadRules(const Objects& policies) {
  std::vector<Action> actions;
  for (const auto& policy : policies) {
    for (const auto condition : policy["status"]["conditions"].items()) {
      if (condition["type"].text() != "RuleWidespread" || condition["status"].text() != "True")
        continue;
      actions.push_back(
          {{},
           fmt::format("In the policy {}, {}", nameOf(policy), condition["message"].text()),
           "",
           "nodes --faulty -o wide"});
    }
  }
  return actions;
}

Status gather(Session& session) {
  const Objects reports = session.list(api::nodeReports);
  Status status{.pools = session.list(api::pools), .nodeCount = reports.size()};
  for (const auto& report : reports) {
    ++status.nodes[report["status"]["health"].string("Unknown")];
    ++status.nodes[report["status"]["taint"]["state"].string()];
  }
  status.pauses = pausesInForce(session, kube::wallClock());
  status.tiers = notableTiers(session);
  status.bill = fleetBill(status.pools, reports);
  status.actions = widespreadRules(session.tryList(api::policies).value_or(Objects()));
  std::ranges::move(
      actionsFor(status.pools, status.tiers, reports, decisionsOf(session), kube::wallClock()),
      std::back_inserter(status.actions));
  std::ranges::stable_sort(status.pools, std::greater(), [](const json::Document& pool) {
    return pool["status"]["economics"]["hourlyCost"].number();
  });
  return status;
}

Json encodeBill(const Bill& bill) {
  Json json{{"badput", Json::array()}};
  const auto put = [](Json& into, const char* key, std::optional<double> value, int decimals = 2) {
    if (value) into[key] = api::rounded(*value, decimals);
  };
  put(json, "hourlyCost", bill.ifPriced(bill.cost));
  put(json, "productiveHourlyCost", bill.ifPriced(bill.productive));
  put(json, "badputHourlyCost", bill.ifPriced(bill.badput));
  put(json, "idleHourlyCost", bill.ifPriced(bill.idle));
  put(json, "unmeasuredHourlyCost", bill.ifPriced(bill.unmeasured));
  put(json, "productiveFraction", bill.fraction, 3);
  put(json, "costPerProductiveGPUHour", bill.perProductiveGpuHour);
  for (const Bill::Loss& loss : bill.losses) {
    Json& each = json["badput"].emplace_back(Json{{"cause", loss.cause}});
    put(each, "hourlyCost", bill.ifPriced(loss.cost));
    put(each, "fraction", loss.fraction, 3);
  }
  return json;
}

Json encode(const Status& status) {
  Json json{{"nodes", status.nodeCount},
            {"faulty", status.count("Faulty")},
            {"unknown", status.count("Unknown")},
            {"tainted", status.count("Tainted")},
            {"wouldTaint", status.count("WouldTaint")},
            {"heldByBudget", status.count("HeldByBudget")},
            {"economics", encodeBill(status.bill)},
            {"pools", Json::array()},
            {"actions", Json::array()}};
  json.update(encodePauses(status.pauses));
  for (const auto& pool : status.pools) {
    json["pools"].push_back(
        {{"name", nameOf(pool)}, {"status", Json::parse(pool["status"].dump())}});
  }
  for (const auto& tier : status.tiers) {
    json["tiers"].push_back(
        {{"name", nameOf(tier)}, {"status", Json::parse(tier["status"].dump())}});
  }
  for (const auto& [cost, problem, nextStep, command] : status.actions) {
    Json& each = json["actions"].emplace_back(Json{
        {"problem", problem}, {"nextStep", nextStep}, {"command", "kubectl goodput " + command}});
    if (cost) each["hourlyCost"] = *cost;
  }
  return json;
}

std::string describeNodes(const Status& status) {
  std::vector<std::string> counts;
  for (const auto& [state, words] : {std::pair("Healthy", "healthy"),
                                     {"Faulty", "faulty"},
                                     {"Unknown", "unknown"},
                                     {"Tainted", "tainted"},
                                     {"WouldTaint", "would be tainted"},
                                     {"HeldByBudget", "spared by a budget"}}) {
    if (status.count(state) > 0) counts.push_back(fmt::format("{} {}", status.count(state), words));
  }
  return fmt::format("{}: {}", model::counted(static_cast<long>(status.nodeCount), "node"),
                     fmt::join(counts, ", "));
}

void printPools(const Objects& pools, bool wide) {
  Table table{{"POOL", numeric("NODES"), numeric("COST/H"), numeric("PRODUCTIVE"),
               numeric("PER GPU-H"), numeric("BADPUT/H"), "MAIN CAUSE"}};
  for (const auto& pool : pools) {
    if (!wide && table.rows.size() == mostPools) break;
    const Bill bill(pool["status"]["economics"]);
    table.rows.push_back({nameOf(pool), std::to_string(pool["status"]["nodes"].integer()),
                          money(bill.ifPriced(bill.cost)), percent(bill.fraction),
                          money(bill.perProductiveGpuHour), money(bill.ifPriced(bill.badput)),
                          bill.losses.empty() ? "" : bill.losses.front().cause});
  }
  print("\n");
  table.print(wide, 2);
  if (const auto more = pools.size() - table.rows.size(); more > 0) {
    print(fmt::format("  and {} more; -o wide shows all\n", more));
  }
}

void printTiers(const Objects& tiers, bool wide) {
  print("\n");
  tiersTable(tiers).print(wide, 2);
  for (const auto& tier : tiers) {
    const std::string readers = heaviestReadersOf(tier);
    if (!isSaturated(tier) || readers.empty()) continue;
    printWrapped("  ", fmt::format("{} is full. Its heaviest readers: {}.", nameOf(tier), readers));
  }
}

void printActions(const std::vector<Action>& actions, bool wide) {
  printHeading(actions.empty() ? "Nothing needs attention" : "Do first");
  for (std::size_t i = 0; i < actions.size(); ++i) {
    if (!wide && i == mostActions) {
      print(fmt::format("  and {} more; -o wide shows all\n", actions.size() - i));
      return;
    }
    const auto& [cost, problem, nextStep, command] = actions[i];
    printWrapped(fmt::format("  {}. ", i + 1),
                 fmt::format("{}{} {}", cost ? money(cost) + " an hour: " : "", problem, nextStep));
    print("     " + painted("kubectl goodput " + command, Tone::Faint) + '\n');
  }
}

void runStatus(const Globals& globals) {
  Session session(globals);
  const Status status = gather(session);
  session.warnIfStale();
  if (globals.wantsData()) return printData(encode(status), globals);

  for (const auto& pause : status.pauses) printParagraph(describe(*pause, kube::wallClock()));
  if (status.nodeCount == 0) {
    printParagraph("No node has a report yet. `kubectl goodput doctor` says what is missing.");
  } else {
    printHeading(describeNodes(status));
    printBill(status.bill);
    if (!status.pools.empty()) printPools(status.pools, globals.wide());
    if (!status.tiers.empty()) printTiers(status.tiers, globals.wide());
    printActions(status.actions, globals.wide());
  }
}

}  // namespace

Command statusCommand() {
  return {
      "status", "What the fleet costs, what is wasted, why, and what to do first", {}, runStatus};
}

}  // namespace goodput::cli
