#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output/sheet.h"
#include "model/economics/accounts.h"
#include "model/economics/cost_report.h"

namespace goodput::cli {

inline constexpr std::string_view byLabel = "label:";

/// Adds CostReports up into the rows that `--by` asks for.
class PeriodBill {
 public:
  /// `ns` narrows the rows; empty for all.
  PeriodBill(std::string by, std::string ns, bool sharesIdle)
      : by_(std::move(by)), ns_(std::move(ns)), sharesIdle_(sharesIdle) {}

  /// Oldest first.
  void add(const model::CostReport& report);

  /// Absent until a report is added.
  std::optional<model::Span> span() const { return span_; }
  /// The sum of the rows.
  model::Charge total() const;
  /// Dearest first.
  CostSheet sheet() const;
  /// By kind of action, with each estimate's method. They are the whole cluster's.
  CostSheet savings() const;
  /// The period and its total, in a sentence.
  std::string headline() const;
  /// What a reader must know to trust the figures.
  std::vector<std::string> notes() const;

 private:
  using Names = std::vector<std::string>;
  struct Row {
    model::Charge charge;
    double allocatedGpuHours = 0;
  };
  struct PoolSums {
    /// Of all namespaces, whichever is shown.
    double allocatedGpuHours = 0;
    model::Charge unallocated;
    std::map<Names, Row> rows;
  };

  Names keys() const;
  Names namesOf(const model::Payer& payer) const;
  std::map<Names, Row> rows() const;
  CostSheet byCause() const;

  std::string by_;
  std::string ns_;
  bool sharesIdle_;
  std::optional<model::Span> span_;
  model::ByName<PoolSums> pools_;
  model::Savings savings_;
};

}  // namespace goodput::cli
