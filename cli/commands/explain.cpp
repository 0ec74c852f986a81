#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "api/economics.h"
#include "api/fields.h"
#include "api/workload_report.h"
#include "cli/commands/commands.h"
#include "cli/live/explanation.h"
#include "cli/live/tiers.h"
#include "cli/output/checks.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "cli/output/table.h"
#include "kube/time.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

constexpr std::size_t mostListed = 5;

Json encode(const Explanation& explanation) {
  const auto copy = [](json::View view) { return Json::parse(view.dump()); };
  Json json{{"subject", explanation.title},
            {"status", copy(explanation.report["status"])},
            {"causes", Json::array()},
            {"affected", Json::array()},
            {"decisions", Json::array()}};
  if (!explanation.pods.empty()) json["pods"] = explanation.pods;
  for (const auto& report : explanation.causes) {
    json["causes"].push_back(copy(worstCheck(report["status"])));
    json["causes"].back()["node"] = nameOf(report);
  }
  for (const auto& report : explanation.affected) {
    const auto workload = api::decodeReportedWorkload(report.root());
    const Bill::Loss loss = lossTo(report, nameOf(explanation.report));
    Json& each = json["affected"].emplace_back(Json{{"kind", workload.kind},
                                                    {"namespace", workload.ns},
                                                    {"name", workload.name},
                                                    {"fraction", api::rounded(loss.fraction, 3)}});
    if (report["status"]["economics"]["hourlyCost"])
      each["hourlyCost"] = api::rounded(loss.cost, 2);
  }
  for (const Decision& decision : explanation.decisions) {
    json["decisions"].push_back(encodeDecision(decision));
  }
  for (const auto& tier : explanation.tiers) {
    json["tiers"].push_back({{"name", nameOf(tier)}, {"status", copy(tier["status"])}});
  }
  return json;
}

/// "1,228.80 an hour (60% of its GPU time)".
std::string describeLoss(const json::Document& workload, std::string_view node) {
  const Bill::Loss loss = lossTo(workload, node);
  const auto share = percent(loss.fraction) + " of its GPU time";
  return loss.cost > 0 ? fmt::format("{} an hour ({})", money(loss.cost), share) : share;
}

std::string whatReleases(json::View taint, const std::string& node, model::Time now) {
  if (const auto at = api::decodeTime(taint["releaseAt"])) {
    return fmt::format("{}, if its checks stay healthy.", relative(at, now));
  }
  return fmt::format(
      "Once {} has been healthy for as long as its rule says, doubled for each repeat within a "
      "day. "
      "To release it now: kubectl goodput snooze {}",
      fmt::join(taint["checks"].strings(), " and "), node);
}

void printTaint(const Explanation& explanation, model::Time now) {
  const auto status = explanation.report["status"];
  const std::string node = nameOf(explanation.report);
  const auto taint = status["taint"];
  const auto state = taint["state"].text("Clear");
  if (state == "Clear" && status["health"].text() != "Faulty") return;
  printHeading(fmt::format("Taint: {}", state));
  printField("Policy", status["policy"].text("None selects this node, so nothing will taint it."));
  printField("Why", taint["message"].text());
  if (state == "WouldTaint") {
    const bool enforces = explanation.policy && explanation.policy->mode == model::Mode::Enforce;
    printField("Not applied", enforces ? "The chart's value permissions.taint is off."
                                       : "The policy only observes.");
  }
  if (const auto offences = std::ssize(taint["offences"].items()); offences > 1) {
    printField("Repeats", model::counted(offences, "time") + " within a day");
  }
  if (state == "Tainted" || state == "WouldTaint")
    printField("Release", whatReleases(taint, node, now));
}

void printAffected(const Explanation& explanation) {
  const std::string node = nameOf(explanation.report);
  printHeading("Workloads");
  for (const auto& report : explanation.affected) {
    const auto name = describe(api::decodeReportedWorkload(report.root()));
    // Only a gang loses more than its share on this one node.
    const auto nodes = std::ssize(report["status"]["nodes"].items());
    const double own = Bill(explanation.report["status"]["economics"]).badput;
    const auto others = lossTo(report, node).cost > 1.5 * own ? nodes - 1 : 0;
    if (lossTo(report, node).fraction == 0) {
      printWrapped("  ", name + " runs here, and loses nothing to a fault of this node.");
      continue;
    }
    printWrapped("  ", fmt::format("{} loses {} to this node{}.", name, describeLoss(report, node),
                                   others > 0 ? ", counting its wait on " +
                                                    model::counted(others, "other node")
                                              : ""));
  }
}

void printCause(const json::Document& report, const json::Document& subject, model::Time now) {
  const auto status = report["status"];
  const auto check = worstCheck(status);
  const bool own = check["scope"].text() == "Node";
  printHeading(
      fmt::format("{}{}on {}", check["name"].text(), own ? " " : ", for example ", nameOf(report)));
  printField("Evidence", check["evidence"].text());
  if (lossTo(subject, nameOf(report)).fraction > 0) {
    printField("Costs it", describeLoss(subject, nameOf(report)));
  } else if (status["causedHourlyCost"]) {
    printField("Costs", money(status["causedHourlyCost"].number()) + " an hour");
  }
  printField("Should end", relative(api::decodeTime(check["expectedEnd"]), now));
  printField("Taint", status["taint"]["state"].text());
  if (status["taint"]["state"].text() == "HeldByBudget")
    printField("Why", status["taint"]["message"].text());
  printField("Next step", check["nextStep"].text());
}

void printDecision(const Decision& decision, model::Time now) {
  const auto entry = decision.entry;
  const auto workload = decision.workload();
  printHeading(fmt::format("{}: {}", entry["action"].text(), entry["reason"].text()));
  printField("For", workload.name.empty() ? entry["node"].string(entry["pool"].text())
                                          : describe(workload));
  printField("Autoscaler",
             decision.autoscaler() + (decision.enforced() ? "" : ", which only observes"));
  printField("Began", relative(api::decodeTime(entry["since"]), now));
  if (const auto position = decision.position()) {
    printField("Position", fmt::format("{} in the queue {}", *position, entry["queue"].text()));
  }
  const std::string at = entry["startsBy"].string();
  printField("Starts by", at.empty() ? decision.startsBy(now)
                                     : fmt::format("{} ({})", at, decision.startsBy(now)));
  printField("Paused", decision.paused() ? pausedNotice : "");
  printField("Why", entry["message"].text());
  printField("What to do", decision.advice());
  for (const auto option : entry["options"].items()) {
    const auto cost = option["marginalCostPerProductiveGPUHour"].number();
    printField("Option",
               fmt::format("{} in {}{}", model::counted(option["nodes"].integer(), "node"),
                           option["pool"].text(),
                           cost ? ", at " + money(cost) + " a productive GPU-hour" : ""));
  }
}

void printEconomics(json::View status, model::Time now) {
  if (status["economics"] && !status["ended"]) {
    printHeading("Economics");
    printBill(Bill(status["economics"]));
  }
  if (const auto totals = api::decodeTotals(status["totals"]);
      totals && totals->split.total().cost > 0) {
    printHeading("Since " + relative(totals->since, now));
    printWrapped(
        "  ", fmt::format("{} in all, of which {} was badput. It bought {} productive GPU-hours.",
                          money(totals->split.total().cost), money(totals->split.lost().cost),
                          quantity(totals->split.productive.gpus)));
    for (const auto& [cause, amount] : totals->redone) {
      printWrapped(
          "  ", fmt::format("{} of those, worth {}, were done again after restarts that {} caused.",
                            quantity(amount.gpus), money(amount.cost), cause));
    }
  }
  for (const auto advice : status["advice"].items()) {
    printHeading("Storage advice");
    printWrapped("  ", describeAdvice(advice));
    printField("Basis", advice["assumption"].text());
  }
}

template <typename Item, typename Print>
void printSome(const std::vector<Item>& items, bool wide, Print printOne) {
  const auto shown = wide ? items.size() : std::min(items.size(), mostListed);
  std::for_each_n(items.begin(), shown, printOne);
  if (shown < items.size())
    print(fmt::format("\nand {} more; -o wide shows all\n", items.size() - shown));
}

void printText(const Explanation& explanation, bool wide, model::Time now) {
  const auto status = explanation.report["status"];
  printHeading(explanation.title + (status["health"] ? " is " + status["health"].string() : ""));
  printField("Pool", status["pool"].text());
  printField("Tier", explanation.report["spec"]["storageTier"].text());
  printField("Snoozed", explanation.snoozedUntil > now
                            ? "until " + relative(explanation.snoozedUntil, now)
                            : "");
  printField("Pods", explanation.pods);
  printField("Nodes", status["nodes"].number() ? status["nodes"].dump()
                                               : model::listSome(status["nodes"].strings()));
  printField("Ended", relative(api::decodeTime(status["ended"]), now));
  if (const auto caused = status["causedHourlyCost"].number()) {
    printField("Its faults",
               "cost " + money(caused) + " an hour, here and on nodes that wait for it");
  }
  if (status) {
    printField("Reported", relative(api::decodeTime(status["updated"]), now));
  } else if (explanation.decisions.empty()) {
    printField("Reported", "Nothing yet.");
  }
  for (const auto condition : status["conditions"].items()) {
    const auto state = condition["type"].string() + '=' + condition["status"].string();
    if (state.ends_with("Ready=False") || state == "Conflict=True")
      printField("Problem", condition["message"].text());
  }

  printSome(explanation.decisions, wide, [&](const Decision& each) { printDecision(each, now); });
  printChecks(status, explanation.policy ? &*explanation.policy : nullptr, now);
  printTaint(explanation, now);
  if (!explanation.affected.empty()) printAffected(explanation);
  printSome(explanation.causes, wide,
            [&](const auto& each) { printCause(each, explanation.report, now); });
  for (const auto& tier : explanation.tiers) {
    if (explanation.report["kind"].text() != api::tiers.name) printHeading("Tier " + nameOf(tier));
    printTier(tier, now);
  }
  printEconomics(status, now);
}

void runExplain(const std::vector<std::string>& words, const Globals& globals) {
  const std::string subject = fmt::to_string(fmt::join(words, "/"));
  const auto slash = subject.find('/');
  if (std::ranges::count(subject, '/') != 1 || slash == 0 || subject.ends_with('/')) {
    throw UsageError(fmt::format(
        "\"{}\" is not like node/gpu-17, pool/h100, job/train or pod/train-0", subject));
  }
  Session session(globals);
  const Explanation explanation =
      explain(session, subject.substr(0, slash), subject.substr(slash + 1), globals.allNamespaces);
  session.warnIfStale();
  globals.wantsData() ? printData(encode(explanation), globals)
                      : printText(explanation, globals.wide(), kube::wallClock());
}

}  // namespace

Command explainCommand() {
  const auto words = std::make_shared<std::vector<std::string>>();
  return {"explain",
          "The evidence, the rule, who is affected, and what will end a taint or a hold",
          {{"SUBJECT", "KIND/NAME", "A node, pool, tier, pod, job or other workload", into(*words),
            Flag::Count::AtLeastOne}},
          [words](const Globals& globals) { runExplain(*words, globals); }};
}

}  // namespace goodput::cli
