#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "api/economics.h"
#include "cli/commands/commands.h"
#include "cli/live/costs.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "cli/output/table.h"

namespace goodput::cli {
namespace {

using Unit = CostSheet::Measure::Unit;

int decimalsOf(Unit unit) { return unit == Unit::Money ? 2 : 3; }

void printTable(const CostSheet& sheet, bool wide) {
  Table table;
  for (std::string key : sheet.keys) {
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::toupper(c); });
    table.columns.emplace_back(key.c_str());
  }
  for (const auto& measure : sheet.measures) {
    table.columns.emplace_back(numeric(measure.header)).wideOnly = measure.wideOnly;
  }
  for (const auto& [names, figures] : sheet.rows) {
    auto& row = table.rows.emplace_back(names.begin(), names.end());
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const Unit unit = sheet.measures[i].unit;
      row.emplace_back((unit == Unit::Money   ? money
                        : unit == Unit::Hours ? quantity
                                              : percent)(figures[i]));
    }
  }
  table.print(wide);
}

void printCsv(const CostSheet& sheet) {
  std::vector<std::string> fields = sheet.keys;
  for (const auto& measure : sheet.measures) fields.emplace_back(measure.key);
  print(fmt::format("{}\n", fmt::join(fields, ",")));
  for (const auto& [names, figures] : sheet.rows) {
    fields.clear();
    std::ranges::transform(names, std::back_inserter(fields), csvText);
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const int decimals = decimalsOf(sheet.measures[i].unit);
      fields.push_back(
          figures[i] ? fmt::format("{:.{}f}", api::rounded(*figures[i], decimals), decimals) : "");
    }
    print(fmt::format("{}\n", fmt::join(fields, ",")));
  }
}

Json encode(const CostSheet& sheet) {
  Json items = Json::array();
  for (const auto& [names, figures] : sheet.rows) {
    Json& item = items.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) item[sheet.keys[i]] = names[i];
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const auto& measure = sheet.measures[i];
      if (figures[i]) item[measure.key] = api::rounded(*figures[i], decimalsOf(measure.unit));
    }
  }
  return {{"items", items}};
}

void runCost(const std::string& by, const Globals& globals) {
  Session session(globals);
  // As in kubectl, a list of workloads is of one namespace. A sum is of all, unless one is named.
  const std::string ns = globals.allNamespaces ? "" : by == "workload" ? session.ns() : globals.ns;
  const CostSheet sheet = costSheet(session, by, ns);
  session.warnIfStale();
  if (globals.wantsData()) {
    printData(encode(sheet), globals);
  } else if (globals.output == "csv") {
    printCsv(sheet);
  } else if (!sheet.rows.empty()) {
    printTable(sheet, globals.wide());
  } else if (by == "pool") {
    warn("there is no GPUPool, so nothing has a price");
  } else {
    warn(ns.empty() ? "nothing is recorded yet"
                    : "nothing is recorded in the namespace " + ns + "; -A looks in all");
  }
}

}  // namespace

Command costCommand() {
  const auto by = std::make_shared<std::string>("pool");
  return {"cost",
          "The bill by the hour and in total, and how much of it is wasted",
          {{"--by", "GROUP", "pool (the default), namespace, workload or cause",
            intoOneOf(*by, {"pool", "namespace", "workload", "cause"})}},
          [by](const Globals& globals) { runCost(*by, globals); },
          {"json", "yaml", "wide", "csv"}};
}

}  // namespace goodput::cli
