#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/economics/gpu_load.h"

namespace goodput::model {

/// A quantity of hardware and its price: for an hour in a rate, or over all time in a total.
struct Amount {
  double nodes = 0;
  double gpus = 0;
  double cost = 0;

  Amount& operator+=(const Amount& more) {
    nodes += more.nodes;
    gpus += more.gpus;
    cost += more.cost;
    return *this;
  }
  Amount operator*(double factor) const { return {nodes * factor, gpus * factor, cost * factor}; }
};

inline constexpr std::string_view unexplained = "Unexplained";

/// What a loss is charged to.
struct Blame {
  /// A check's name, or `unexplained`.
  std::string cause{unexplained};
  /// The faulty node, for a `Node` finding.
  std::string node;

  auto operator<=>(const Blame&) const = default;
};

struct Badput {
  Blame blame;
  Amount amount;
};

/// Paid GPU time, each part of it in exactly one bucket.
struct Split {
  Amount productive;
  /// Not allocated to any pod.
  Amount idle;
  Amount unmeasured;
  /// Sorted by blame.
  std::vector<Badput> badput;
  /// The weakest that went in.
  std::optional<Basis> basis;
  /// The part of `productive` that is busy at low power with no known cause. It is not a bucket.
  Amount lowPower;

  void restOn(std::optional<Basis> also) {
    if (also) basis = std::min(basis.value_or(*also), *also);
  }
  void addBadput(const Blame& blame, const Amount& amount);
  void add(const Split& more, double factor = 1);
  /// Adds `more.byCause()`.
  void addByCause(const Split& more, double factor = 1);
  /// The same, with each cause's loss summed over the nodes blamed for it.
  Split byCause() const;

  Amount lost() const;
  Amount lostTo(std::string_view cause) const;
  Amount measured() const;
  Amount total() const;

  /// These are absent where nothing is measured; costs also where nothing is produced.
  std::optional<double> productiveFraction() const;
  std::optional<double> costPerProductiveNodeHour() const;
  std::optional<double> costPerProductiveGpuHour() const;
};

}  // namespace goodput::model
