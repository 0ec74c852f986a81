#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/session.h"

namespace goodput::cli {

/// One table of costs, before it is given a format.
struct CostSheet {
  struct Measure {
    enum class Unit { Money, Fraction, Hours };

    /// In JSON and CSV.
    const char* key;
    const char* header;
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
  /// Dearest first.
  std::vector<Row> rows;
};

/// `by` is pool, namespace, workload or cause. `ns` narrows all but pools; empty for all.
CostSheet costSheet(Session& session, std::string_view by, const std::string& ns);

}  // namespace goodput::cli
