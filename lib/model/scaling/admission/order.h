#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <tuple>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

namespace goodput::model::scaling {

/// The order in which requests of one priority take their turns. It is by age, unless work is held
/// for a tier. Then the team that is furthest below its share goes next, which is worked out anew
/// after each turn.
class FairOrder {
 public:
  FairOrder(const Ledger& ledger, std::span<const Outcome> outcomes);

  /// An index into the outcomes. Absent after the last.
  std::optional<std::size_t> next();

 private:
  const Ledger& ledger_;
  /// Those whose nodes are theirs already, or all where no tier is contended.
  std::deque<std::size_t> first_;
  std::map<std::string_view, std::deque<std::size_t>> byNamespace_;
  /// Each namespace's standing when it was last looked at, and its oldest request.
  std::set<std::tuple<double, std::size_t, std::string_view>> heads_;
};

}  // namespace goodput::model::scaling
