#include "controllers/scaling/pacer.h"

#include <algorithm>

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;

/// A Job's pods come in a burst, and deserve one decision and one resize.
constexpr model::Duration burstGap = 150ms;
constexpr model::Duration longestBurst = 600ms;
constexpr model::Duration rest = 100ms;
constexpr model::Duration restWhileWaiting = 400ms;
constexpr model::Duration restAfterFailure = 1s;

}  // namespace

void Pacer::notice(model::List<model::Pod> waiting, bool news, model::Time now) {
  if (waiting != waiting_) {
    waiting_ = std::move(waiting);
    firstChange_ = firstChange_.value_or(now);
    lastChange_ = now;
  }
  // Whatever has changed may have made room.
  if (news || !waiting_.empty()) {
    const model::Time soon = news ? now : notBefore_ - rest + restWhileWaiting;
    wakeAt_ = std::min(soon, wakeAt_.value_or(soon));
  }
}

std::optional<model::Time> Pacer::next() const {
  const auto due =
      firstChange_ ? std::min(lastChange_ + burstGap, *firstChange_ + longestBurst) : wakeAt_;
  if (!due) return std::nullopt;
  return std::max(*due, notBefore_);
}

void Pacer::planned(std::optional<model::Time> wakeAt, bool succeeded, model::Time now) {
  firstChange_.reset();
  notBefore_ = now + (succeeded ? rest : restAfterFailure);
  wakeAt_ = succeeded ? wakeAt : notBefore_;
}

}  // namespace goodput::controllers
