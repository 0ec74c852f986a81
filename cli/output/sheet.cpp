#include "cli/output/sheet.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "api/economics.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"

namespace goodput::cli {
namespace {

using Unit = CostSheet::Measure::Unit;

int decimalsOf(Unit unit) { return unit == Unit::Money ? 2 : 3; }

}  // namespace

void CostSheet::sort() { std::ranges::stable_sort(rows, std::greater(), &Row::figures); }

Table CostSheet::table() const {
  Table table;
  for (std::string key : keys) {
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::toupper(c); });
    table.columns.emplace_back(key.c_str());
  }
  for (const auto& measure : measures) {
    table.columns.emplace_back(numeric(measure.header.c_str())).wideOnly = measure.wideOnly;
  }
  for (const auto& [names, figures] : rows) {
    auto& row = table.rows.emplace_back(names.begin(), names.end());
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const Unit unit = measures[i].unit;
      row.emplace_back((unit == Unit::Money   ? money
                        : unit == Unit::Hours ? quantity
                                              : percent)(figures[i]));
    }
  }
  return table;
}

std::string CostSheet::csv() const {
  std::vector<std::string> fields;
  std::ranges::transform(keys, std::back_inserter(fields), csvText);
  for (const auto& measure : measures) fields.push_back(csvText(measure.key));
  std::string text = fmt::format("{}\n", fmt::join(fields, ","));
  for (const auto& [names, figures] : rows) {
    fields.clear();
    std::ranges::transform(names, std::back_inserter(fields), csvText);
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const int decimals = decimalsOf(measures[i].unit);
      fields.push_back(
          figures[i] ? fmt::format("{:.{}f}", api::rounded(*figures[i], decimals), decimals) : "");
    }
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

Json CostSheet::items() const {
  Json list = Json::array();
  for (const auto& [names, figures] : rows) {
    Json& item = list.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) item[keys[i]] = names[i];
    for (std::size_t i = 0; i < figures.size(); ++i) {
      if (figures[i])
        item[measures[i].key] = api::rounded(*figures[i], decimalsOf(measures[i].unit));
    }
  }
  return list;
}

}  // namespace goodput::cli
