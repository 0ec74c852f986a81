#include "model/replicas/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/pause.h"
#include "model/replicas/serving.h"

namespace goodput::model::replicas {
namespace {

Advice overruled(Advice advice, int replicas, std::string_view reason, std::string_view why) {
  return {replicas, reason, fmt::format("{} {}", advice.message, why), true};
}

Advice withinBounds(const Autoscaler& autoscaler, int current, Advice advice) {
  const int least = autoscaler.minReplicas;
  const int most = autoscaler.maxReplicas;
  if (advice.replicas > most) {
    return overruled(std::move(advice), most,
                     current > most ? reasons::aboveMaximum : reasons::atMaximum,
                     fmt::format("The maximum is {}.", most));
  }
  if (advice.replicas < least) {
    return overruled(std::move(advice), least,
                     current < least ? reasons::belowMinimum : reasons::atMinimum,
                     fmt::format("The minimum is {}.", least));
  }
  return advice;
}

Advice advise(const Autoscaler& autoscaler, const Situation& situation, Memory& memory) {
  const int current = situation.current;
  if (current == 0) {
    return {0, reasons::scaledToZero, "The target was scaled to zero, and is left there."};
  }
  Advice advice =
      withinBounds(autoscaler, current,
                   autoscaler.goal == Goal::Serving
                       ? adviseServing(autoscaler, situation)
                       : adviseTraining(autoscaler, situation, memory.trial, memory.run));
  const int steady = std::clamp(memory.stabilizer.steady(autoscaler, situation, advice.replicas),
                                autoscaler.minReplicas, autoscaler.maxReplicas);
  if (steady == advice.replicas) return advice;
  const auto reason = steady == current ? reasons::stabilizing : advice.reason;
  const auto why =
      fmt::format("That calls for {}; stabilisation allows {} for now.", advice.replicas, steady);
  return overruled(std::move(advice), steady, reason, why);
}

}  // namespace

Plan plan(const Autoscaler& autoscaler, const Situation& situation, Memory& memory,
          const std::optional<Pause>& pause) {
  const int current = situation.current;
  const auto generation = autoscaler.meta.generation;
  // An edit may overturn old verdicts, and a switch to Enforce must not act on them at once.
  if (std::exchange(memory.generation, generation) != generation) {
    memory.stabilizer = {};
    memory.trial.setback.reset();
  }
  if (std::exchange(memory.replicas, current) != current) memory.run.reset();

  Advice advice = advise(autoscaler, situation, memory);
  if (pause && advice.replicas != current) {
    const auto why = fmt::format("The count would go to {}. {}", advice.replicas, noticeOf(*pause));
    advice = overruled(std::move(advice), current, reasons::paused, why);
  }
  Verb action = advice.held ? Verb::Hold : Verb::None;
  if (advice.replicas != current) {
    action = advice.replicas > current ? Verb::ScaleUp : Verb::ScaleDown;
    if (autoscaler.mode == Mode::Observe) advice.message += " (Observe mode: nothing is done.)";
  }
  const auto stalled = std::ranges::count_if(
      situation.replicas, [](const Replica& each) { return !each.stall.empty(); });
  return {current, advice.replicas, static_cast<int>(stalled),
          action,  advice.reason,   std::move(advice.message)};
}

std::string rivalOf(const Autoscaler& autoscaler, const List<Autoscaler>& all,
                    const List<Hpa>& hpas) {
  for (const auto& other : all) {
    if (other->target.sameAs(autoscaler.target) && outranks(other->meta, autoscaler.meta)) {
      return "the older WorkloadAutoscaler " + other->meta.name;
    }
  }
  if (autoscaler.mode == Mode::Observe) return {};
  for (const auto& hpa : hpas) {
    if (hpa->target.sameAs(autoscaler.target)) return "the HorizontalPodAutoscaler " + hpa->name;
  }
  return {};
}

}  // namespace goodput::model::replicas
