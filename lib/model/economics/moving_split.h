#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "model/economics/split.h"

namespace goodput::model {

/// Reported figures are means over this many intervals.
inline constexpr std::size_t smoothedIntervals = 20;

/// The mean of the latest splits of one bill. It keeps shares rather than amounts, so that the
/// mean always sums to today's bill, even just after a price or a size has changed.
class MovingSplit {
 public:
  /// Returns the new mean.
  Split add(const Split& latest);

 private:
  struct Share {
    float nodes = 0, gpus = 0, cost = 0;
  };
  /// Empty until it has had a share. Most bills have only one or two buckets.
  using Column = std::vector<Share>;
  struct BadputColumn {
    Blame blame;
    Column shares;
  };

  Amount mean(const Column& column, const Amount& total) const;

  Column productive_, idle_, unmeasured_, lowPower_;
  std::vector<BadputColumn> badput_;
  std::array<std::optional<Basis>, smoothedIntervals> bases_{};
  std::size_t added_ = 0;
};

}  // namespace goodput::model
