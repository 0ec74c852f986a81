#include "cli/live/tiers.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/fields.h"
#include "cli/live/reports.h"
#include "cli/output/figures.h"

namespace goodput::cli {
namespace {

std::string bandwidth(json::View mbps) { return mbps ? quantity(mbps.number()) + " MB/s" : ""; }

std::string describeChange(json::View change, model::Time now) {
  if (!change) return {};
  std::string text = fmt::format("From {} to {}, {}.",
                                 change["from"].text().empty() ? "no class" : change["from"].text(),
                                 change["to"].text(), relative(api::decodeTime(change["at"]), now));
  if (change["expectedMBps"]) text += " Expected " + bandwidth(change["expectedMBps"]) + '.';
  if (!change["result"]) return text;
  return fmt::format("{} Measured {}: {}.", text, bandwidth(change["measuredMBps"]),
                     change["result"].text());
}

}  // namespace

Objects notableTiers(Session& session) {
  Objects tiers = session.tryList(api::tiers).value_or(Objects());
  std::erase_if(tiers,
                [](const auto& tier) { return !tier["spec"]["scaling"] && !isSaturated(tier); });
  return tiers;
}

bool isSaturated(const json::Document& tier) {
  return std::ranges::any_of(tier["status"]["conditions"].items(), [](json::View each) {
    return each["type"].text() == "Saturated" && each["status"].text() == "True";
  });
}

Table tiersTable(const Objects& tiers) {
  Table table{{"TIER", "STEP", numeric("STEP/H"), numeric("READ MB/S"), numeric("OF"), "DECISION"}};
  for (const auto& tier : tiers) {
    const auto status = tier["status"];
    const auto decision = status["decision"];
    table.rows.push_back(
        {nameOf(tier),
         status["step"].string(),
         money(status["stepHourly"].number()),
         {quantity(status["readMBps"].number()), isSaturated(tier) ? Tone::Warning : Tone::Plain},
         quantity(status["sharedMBps"].number()),
         decision ? fmt::format("{}: {}", decision["action"].text(), decision["reason"].text())
                  : ""});
  }
  return table;
}

Table sharesTable(const Objects& tiers) {
  Table table{{"TIER", "TEAM", numeric("WANTS MB/S"), numeric("SHARE")}};
  for (const auto& tier : tiers) {
    for (const auto team : tier["status"]["shares"].items()) {
      table.rows.push_back({nameOf(tier), team["name"].string(),
                            quantity(team["wantedMBps"].number()),
                            quantity(team["shareMBps"].number())});
    }
  }
  return table;
}

std::string heaviestReadersOf(const json::Document& tier) {
  std::vector<std::string> readers;
  for (const auto each : tier["status"]["heaviestReaders"].items()) {
    readers.push_back(
        fmt::format("{} ({})", describe(workloadOf(each)), bandwidth(each["readMBps"])));
  }
  return fmt::to_string(fmt::join(readers, ", "));
}

void printTier(const json::Document& tier, model::Time now) {
  const auto status = tier["status"];
  const auto decision = status["decision"];
  printField("Reads", bandwidth(status["readMBps"]));
  printField("Bandwidth", bandwidth(status["sharedMBps"]));
  if (const auto hourly = status["stepHourly"].number()) {
    printField("Step", fmt::format("{}, at {} an hour", status["step"].text(), money(hourly)));
  }
  if (decision) {
    printField("Decision", fmt::format("{}: {}. {}", decision["action"].text(),
                                       decision["reason"].text(), decision["message"].text()));
  }
  printField("Last change", describeChange(status["lastChange"], now));
  printField("Next change", relative(api::decodeTime(status["nextChange"]), now));
  printField("Heaviest", heaviestReadersOf(tier));
  for (const auto team : status["shares"].items()) {
    printField("Team", fmt::format("{} wants {}, and its share is {}", team["name"].text(),
                                   bandwidth(team["wantedMBps"]), bandwidth(team["shareMBps"])));
  }
}

}  // namespace goodput::cli
