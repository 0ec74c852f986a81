#include "model/economics/moving_split.h"

#include <algorithm>

namespace goodput::model {

Amount MovingSplit::mean(const Column& column, const Amount& total) const {
  Amount sum;
  for (const Share& share : column) sum += {share.nodes, share.gpus, share.cost};
  const auto count = static_cast<double>(std::min(added_, smoothedIntervals));
  return Amount{sum.nodes * total.nodes, sum.gpus * total.gpus, sum.cost * total.cost} *
         (1 / count);
}

Split MovingSplit::add(const Split& latest) {
  const Amount total = latest.total();
  if (total.nodes <= 0) return latest;
  const auto shareOf = [&](const Amount& part) {
    const double nodes = part.nodes / total.nodes;
    return Share{static_cast<float>(nodes),
                 static_cast<float>(total.gpus > 0 ? part.gpus / total.gpus : nodes),
                 static_cast<float>(total.cost > 0 ? part.cost / total.cost : nodes)};
  };

  const std::size_t slot = added_++ % smoothedIntervals;
  const auto enter = [&](Column& column, const Amount& part) {
    if (column.empty() && part.nodes == 0 && part.gpus == 0 && part.cost == 0) return;
    column.resize(smoothedIntervals);
    column[slot] = shareOf(part);
  };
  enter(productive_, latest.productive);
  enter(lowPower_, latest.lowPower);
  enter(idle_, latest.idle);
  enter(unmeasured_, latest.unmeasured);
  bases_[slot] = latest.basis;
  for (BadputColumn& column : badput_) enter(column.shares, {});
  for (const auto& [blame, amount] : latest.badput) {
    auto column = std::ranges::find(badput_, blame, &BadputColumn::blame);
    if (column == badput_.end()) column = badput_.insert(column, {blame});
    enter(column->shares, amount);
  }
  std::erase_if(badput_, [](const BadputColumn& column) {
    return std::ranges::none_of(column.shares, [](const Share& share) { return share.nodes > 0; });
  });

  Split split{mean(productive_, total), mean(idle_, total), mean(unmeasured_, total)};
  split.lowPower = mean(lowPower_, total);
  for (const auto& [blame, shares] : badput_) split.addBadput(blame, mean(shares, total));
  for (const auto& basis : bases_) split.restOn(basis);
  return split;
}

}  // namespace goodput::model
