#include "controllers/scaling/tiers.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/placement.h"
#include "api/scaling/state.h"
#include "api/storage/status.h"
#include "controllers/clock.h"

namespace goodput::controllers {
namespace {

using namespace model::scaling;

constexpr int intervalsAfterRefusal = 8;

}  // namespace

Tiers::Known& Tiers::knownOf(const model::Tier& tier) {
  if (!known_.contains(tier.meta.uid)) {
    // Read live: the cache may not have the last leader's last write.
    const auto stored = context_.client.find(api::tiers.pathOf(tier.meta));
    TierState state = stored ? api::decodeTierState((*stored)["status"]["memory"]) : TierState{};
    known_[tier.meta.uid].scaler.state = std::move(state);
  }
  return known_.at(tier.meta.uid);
}

model::ByName<TierScaler> Tiers::scalers(const model::Fleet& fleet,
                                         model::Shared<Assessment> assessment) {
  assessment_ = std::move(assessment);
  const auto& tiers = fleet.cluster.tiers;
  std::erase_if(known_, [&](const auto& each) {
    return std::ranges::none_of(tiers, [&](auto& tier) { return tier->meta.uid == each.first; });
  });
  model::ByName<TierScaler> scalers;
  for (const auto& tier : tiers) {
    Known& known = knownOf(*tier);
    if (!tier->ladder) continue;
    const std::pair wanted(assessment_->at, tier->meta.generation);
    if (std::exchange(known.readFor, wanted) != wanted) {
      const model::Ladder& ladder = *tier->ladder;
      known.scaler.reading = ladders_.read(ladder);
      known.scaler.forbidden = ladder.mode == model::Mode::Enforce && !ladders_.mayChange(ladder);
    }
    // A refusal that the next try does not repeat is over.
    const bool stands = now() < known.refusedUntil + 2 * context_.interval;
    known.scaler.reading.refusal = stands ? known.refusal : "";
    known.scaler.reading.retryAt = known.refusedUntil;
    scalers[tier->meta.name] = known.scaler;
  }
  return scalers;
}

bool Tiers::store(const TierPlan& plan) {
  const model::Meta& tier = plan.tier->meta;
  Known& known = known_.at(tier.uid);
  const auto& scaling = plan.scaling;
  if (scaling) known.scaler.state = scaling->state;
  // A status written before the tier's first assessment would lose its stored appetites.
  const model::TierLoad* load = model::lookUp(assessment_->diagnosis->tiers, tier.name);
  if (!load) return false;

  Digest digest{assessment_->at, tier.generation, scaling ? scaling->decision.reason : "",
                scaling && scaling->trouble ? scaling->trouble->reason : "", known.scaler.state};
  if (known.written == digest) return true;
  Json status = api::encodeTierStatus(plan, *load, *assessment_->fleet);
  status["appetites"] = api::encodeAppetites(assessment_->appetites.at(tier.name));
  statuses_.write(api::tiers, tier, std::move(status), api::tierConditions(plan, *load));
  known.written = std::move(digest);
  return true;
}

void Tiers::resize(const ResizeTier& resize) {
  const model::Meta& tier = resize.tier->meta;
  Known& known = known_.at(tier.uid);
  known.readFor.reset();
  try {
    if (!ladders_.change(resize)) return;
  } catch (const std::runtime_error& error) {
    spdlog::warn("cannot resize tier={} cause=\"{}\"", tier.name, error.what());
    known.refusal = error.what();
    known.refusedUntil = now() + intervalsAfterRefusal * context_.interval;
    return;
  }
  known.refusal.clear();
  noteSent(resize, known.scaler.state);
  const model::Ladder::Target& target = resize.tier->ladder->target;
  context_.events.record({api::tiers.referTo(tier), kube::EventType::Normal, "Resized",
                          fmt::format("{} {}/{} goes from {} to {}.", target.kind, target.ns,
                                      target.name, resize.from.empty() ? "no class" : resize.from,
                                      resize.to.empty() ? "no class" : resize.to)});
}

}  // namespace goodput::controllers
