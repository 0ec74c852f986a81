#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/economics/split.h"

namespace goodput::cli {

/// A fleet over a stretch of time, in a number of columns that does not depend on its length.
struct Timeline {
  class Mean {
   public:
    void add(model::Reading value) {
      sum_ += value.value_or(0);
      count_ += value ? 1 : 0;
    }
    model::Reading value() const {
      return count_ > 0 ? model::Reading(sum_ / count_) : std::nullopt;
    }

   private:
    double sum_ = 0;
    int count_ = 0;
  };

  /// One node in one column.
  struct Cell {
    bool present = false;
    /// The productive fraction of the GPUs that pods held; absent if they held none.
    Mean productive;
    Mean readMBps, latencySeconds;
    /// The worst cause found.
    std::string cause;
    /// It had a fault that may taint.
    bool faulty = false;

    void add(const model::Diagnosis& diagnosis, model::Reading productiveFraction);
  };

  struct Column {
    /// The sum of `samples` hourly rates.
    model::Split rates;
    int samples = 0;
  };

  Timeline(model::Time start, model::Time end, int columnCount)
      : from(start), to(end), columns(columnCount) {}

  std::size_t columnAt(model::Time time) const;
  model::Time startOf(std::size_t column) const;
  Cell& cell(const std::string& node, std::size_t column);

  model::Time from, to;
  std::vector<Column> columns;
  model::ByName<std::vector<Cell>> nodes;
};

}  // namespace goodput::cli
