#pragma once

#include <optional>
#include <string>
#include <vector>

#include "json/view.h"

namespace goodput::cli {

/// The `economics` of a status, or a sum of several. Its costs are for an hour.
struct Bill {
  struct Loss {
    std::string cause;
    /// The faulty node, where one is to blame.
    std::string node;
    double cost = 0;
    /// Of the measured GPU time.
    double fraction = 0;
  };

  Bill() = default;
  /// `count` is how many nodes or pods it covers.
  explicit Bill(json::View economics, double count = 1);

  /// Fractions are weighted by cost or, where a part has no price, by size. Losses are by cause.
  static Bill sum(const std::vector<Bill>& bills);

  /// The amount, unless there are no prices.
  std::optional<double> ifPriced(double amount) const;
  double measured() const { return productive + badput + idle; }

  double size = 0;
  bool priced = false;
  double cost = 0, productive = 0, badput = 0, idle = 0, unmeasured = 0;
  /// A part of `productive`.
  double lowPower = 0;
  std::optional<double> fraction;
  std::optional<double> perProductiveGpuHour;
  /// Its fractions are shares of money, as in a sum over unlike pools, and not of GPU time.
  bool weighedByCost = false;
  std::string basis;
  /// Largest first.
  std::vector<Loss> losses;
};

/// What it costs and produces, then a table of where the bill goes.
void printBill(const Bill& bill);

}  // namespace goodput::cli
