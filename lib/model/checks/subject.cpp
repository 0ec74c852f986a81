#include "model/checks/subject.h"

#include <algorithm>
#include <tuple>

namespace goodput::model {

Verdict healthy(std::string_view reason, std::string evidence) {
  return {.state = State::Healthy, .reason = std::string(reason), .evidence = std::move(evidence)};
}

Verdict unknown(std::string_view reason, std::string evidence) {
  return {.state = State::Unknown, .reason = std::string(reason), .evidence = std::move(evidence)};
}

Verdict faulty(std::string_view reason, std::string evidence, std::string nextStep, Scope scope) {
  return {State::Faulty, std::string(reason), scope, std::move(evidence), std::move(nextStep)};
}

Verdicts& Verdicts::add(std::optional<Verdict>&& verdict) {
  if (!verdict) return *this;
  if (!first_ || verdict->state > first_->state) {
    first_ = std::move(verdict);
    others_.clear();
  } else if (verdict->state == first_->state && !verdict->evidence.empty()) {
    others_.push_back(std::move(*verdict));
  }
  return *this;
}

std::optional<Verdict> Verdicts::worst(std::initializer_list<std::string_view> worstReasons) const {
  if (others_.empty()) return first_;

  auto sorted = others_;
  sorted.insert(sorted.begin(), *first_);
  std::ranges::stable_sort(sorted, {}, [&](const Verdict& verdict) {
    return std::tuple(verdict.evidence.empty(), std::ranges::find(worstReasons, verdict.reason));
  });

  Verdict worst = sorted.front();
  std::vector<std::string> evidence;
  for (Verdict& verdict : sorted) {
    // A node's trouble ends only when that of every device does.
    worst.timeLeft = worst.timeLeft && verdict.timeLeft ? std::max(worst.timeLeft, verdict.timeLeft)
                                                        : std::nullopt;
    for (const std::string& device : verdict.devices) {
      if (std::ranges::count(worst.devices, device) == 0) worst.devices.push_back(device);
    }
    if (verdict.evidence.empty() || std::ranges::count(evidence, verdict.evidence) > 0) continue;
    evidence.push_back(std::move(verdict.evidence));
  }
  worst.evidence = listSome(evidence, "; ");
  return worst;
}

}  // namespace goodput::model
