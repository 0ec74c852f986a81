#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/pause.h"
#include "model/replicas/stabilizer.h"
#include "model/replicas/training.h"

namespace goodput::model::replicas {

/// What one plan leaves for the next. Only `trial` has to outlive a restart.
struct Memory {
  Trial trial;
  std::optional<Run> run;
  Stabilizer stabilizer;
  /// What the others were gathered under.
  std::int64_t generation = 0;
  int replicas = 0;
};

struct Plan {
  int current = 0;
  int desired = 0;
  int stalled = 0;
  Verb action = Verb::None;
  std::string_view reason;
  std::string message;
};

/// Call it once for each interval. A pause keeps the desired count where it is in Observe mode too,
/// because KEDA may follow it.
Plan plan(const Autoscaler& autoscaler, const Situation& situation, Memory& memory,
          const std::optional<Pause>& pause = {});

/// Who else sizes the target, as in "the HorizontalPodAutoscaler web"; empty if no one does. An
/// HPA is no rival to an autoscaler that only observes: that is how KEDA follows one.
std::string rivalOf(const Autoscaler& autoscaler, const List<Autoscaler>& all,
                    const List<Hpa>& hpas);

}  // namespace goodput::model::replicas
