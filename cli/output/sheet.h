#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/output/table.h"
#include "json/value.h"

namespace goodput::cli {

/// One table of costs, before it is given a format.
struct CostSheet {
  struct Measure {
    enum class Unit { Money, Fraction, Hours };

    /// In JSON and CSV.
    std::string key;
    std::string header;
    Unit unit = Unit::Money;
    bool wideOnly = false;
  };
  struct Row {
    std::vector<std::string> names;
    std::vector<std::optional<double>> figures;
  };

  /// What the names of a row are, such as "namespace".
  std::vector<std::string> keys;
  std::vector<Measure> measures;
  std::vector<Row> rows;

  /// By the first figure, largest first.
  void sort();
  Table table() const;
  std::string csv() const;
  /// A list with an object for each row.
  Json items() const;
};

}  // namespace goodput::cli
