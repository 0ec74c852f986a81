#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/policy.h"

namespace goodput::model {

/// What is left of one policy's three bounds on tainting.
class Budget {
 public:
  /// How many more taints must go before a node may have one.
  struct Shortfall {
    int inPolicy = 0;
    /// These count towards the policy's too.
    int inDomain = 0;
  };

  Budget(const TaintBudget& limits, Time now) : limits_(limits), now_(now) {}

  std::string domainOf(const Node& node) const;

  /// Counts one of the policy's nodes, with the times at which it was tainted.
  void count(const Node& node, bool tainted, const std::vector<Time>& offences);
  /// Counts a tainted node that has since been replaced.
  void countReplaced(const std::string& domain);
  /// Notes that a counted taint is about to go. Its place is not free until it has gone, as the
  /// write may fail.
  void countLeaving(const Node& node);

  /// Why the node cannot be tainted now, or nothing if it can.
  std::optional<std::string> refusal(const Node& node) const;
  /// Once the leaving taints have gone. Absent where the rate would refuse the node all the same.
  std::optional<Shortfall> shortfall(const Node& node) const;
  void spend(const Node& node);

  /// When the rate next allows one more, if it is used up.
  std::optional<Time> rateFreesAt() const;

 private:
  struct Tally {
    int nodes = 0;
    int tainted = 0;
    int leaving = 0;
  };

  bool isRateUsedUp() const;

  TaintBudget limits_;
  Time now_;
  Tally all_;
  ByName<Tally> domains_;
  std::vector<Time> lastMinute_;
};

}  // namespace goodput::model
