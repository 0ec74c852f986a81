#include "model/scaling/admission/order.h"

namespace goodput::model::scaling {

FairOrder::FairOrder(const Ledger& ledger, std::span<const Outcome> outcomes) : ledger_(ledger) {
  const bool contended = ledger.anyTierIsContended();
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Request& request = outcomes[i].request;
    const bool settled = request.evacuating || request.wait.exemption != Exemption::None ||
                         request.completion != Exemption::None || !request.wait.granted.empty();
    (contended && !settled ? byNamespace_[request.tenant] : first_).push_back(i);
  }
  for (const auto& [ns, queue] : byNamespace_) heads_.emplace(0, queue.front(), ns);
}

std::optional<std::size_t> FairOrder::next() {
  const auto pop = [](std::deque<std::size_t>& queue) {
    const std::size_t index = queue.front();
    queue.pop_front();
    return index;
  };
  if (!first_.empty()) return pop(first_);
  // A standing only rises within a plan, so a head that is up to date is truly the lowest.
  while (!heads_.empty()) {
    const auto [known, oldest, ns] = heads_.extract(heads_.begin()).value();
    const double standing = ledger_.standingOf(ns);
    if (standing > known) {
      heads_.emplace(standing, oldest, ns);
      continue;
    }
    auto& queue = byNamespace_.at(ns);
    pop(queue);
    if (!queue.empty()) heads_.emplace(standing, queue.front(), ns);
    return oldest;
  }
  return std::nullopt;
}

}  // namespace goodput::model::scaling
