#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/economics/usage.h"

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

  static constexpr int mostColumns = 96;

  Timeline(model::Time start, model::Time end, int columnCount)
      : from(start), to(end), columns(columnCount) {}

  /// Adds one round of samples, and returns the whole fleet's hourly rate.
  model::Split record(const model::FleetDiagnosis& diagnosis, const model::Usage& usage,
                      model::Time now);

  std::size_t columnAt(model::Time time) const;
  model::Time startOf(std::size_t column) const;
  Cell& cell(const std::string& node, std::size_t column);

  model::Time from, to;
  std::vector<Column> columns;
  model::ByName<std::vector<Cell>> nodes;
  /// Nodes that came and went without a fault, and were dropped to bound the memory.
  std::size_t forgotten = 0;

  std::size_t nodeCount() const { return nodes.size() + forgotten; }
};

}  // namespace goodput::cli
