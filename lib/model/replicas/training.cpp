#include "model/replicas/training.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/economics/power_levels.h"
#include "model/text.h"

namespace goodput::model::replicas {
namespace {

constexpr int usualIntervals = 20;
/// With no ceiling, a replica pays if it adds this share of what the others each yield.
constexpr double leastShare = 0.5;

void add(std::optional<double>& sum, std::optional<double> more, double weight = 1) {
  sum = sum && more ? std::optional(*sum + *more * weight) : std::nullopt;
}

Output outputOf(const Situation& situation) {
  Output output{situation.current, 0, 0, 0, 0};
  for (const Replica& replica : situation.replicas) {
    output.productiveGpus += *replica.productiveGpus;
    add(output.progressPerSecond, replica.progressPerSecond);
    add(output.hourlyCost, replica.hourlyCost);
    add(output.workingPower, replica.workingPower);
  }
  return output;
}

Output meanOf(const std::vector<Output>& samples) {
  const double weight = 1 / static_cast<double>(samples.size());
  Output mean{samples.front().replicas, 0, 0, 0, 0};
  for (const Output& sample : samples) {
    mean.productiveGpus += sample.productiveGpus * weight;
    add(mean.progressPerSecond, sample.progressPerSecond, weight);
    add(mean.hourlyCost, sample.hourlyCost, weight);
    add(mean.workingPower, sample.workingPower, weight);
  }
  return mean;
}

/// Why this interval says nothing of the job's size.
std::optional<Advice> disturbance(const Situation& situation) {
  const int current = situation.current;
  const auto& replicas = situation.replicas;
  for (const Replica& replica : replicas) {
    if (replica.mishap.empty()) continue;
    return Advice{current, replica.stall.empty() ? reasons::faulty : reasons::storageBound,
                  fmt::format("{} on {} slows the job, so its size is not judged.", replica.mishap,
                              replica.pod->node),
                  true};
  }
  const auto ready = std::ranges::count_if(replicas, [](auto& each) { return each.pod->ready; });
  if (ready != current || std::ssize(replicas) != current) {
    return Advice{current, reasons::replicasStarting,
                  fmt::format("{} of {} are ready.", ready, counted(current, "replica"))};
  }
  for (const Replica& replica : replicas) {
    if (replica.productiveGpus) continue;
    return Advice{current, reasons::noSignal,
                  fmt::format("{} has no GPU telemetry.", replica.pod->meta.name)};
  }
  return std::nullopt;
}

/// The mean over the last window, once the job has had its grace and run that long.
std::optional<Output> measure(const Autoscaler::Training& training, const Situation& situation,
                              std::optional<Run>& run) {
  const Duration usual = usualIntervals * situation.interval;
  if (!run) run = Run{situation.now};
  if (situation.now < run->since + training.startupGrace.value_or(usual)) return std::nullopt;

  const auto wanted = std::max<long>(1, training.window.value_or(usual) / situation.interval);
  auto& samples = run->samples;
  samples.push_back(outputOf(situation));
  if (std::ssize(samples) < wanted) return std::nullopt;
  samples.erase(samples.begin(), samples.end() - wanted);
  return meanOf(samples);
}

/// In productive GPUs. The job's own counter sees the cost of keeping in step, which GPUs hide.
double gainOf(const Output& before, const Output& after) {
  if (before.progressPerSecond > 0 && after.progressPerSecond) {
    return before.productiveGpus * (*after.progressPerSecond / *before.progressPerSecond - 1);
  }
  const double gain = after.productiveGpus - before.productiveGpus;
  // Replicas that wait for each other stay busy, but draw less than the same job did before.
  const bool powerTells =
      after.workingPower && before.workingPower >= leastPowerAboveWaiting * before.productiveGpus;
  if (!powerTells || before.productiveGpus <= 0) return gain;
  return std::min(gain, before.productiveGpus * (*after.workingPower / *before.workingPower - 1));
}

/// Why the last replica does not pay; empty if it does.
std::string objectionTo(const Autoscaler& autoscaler, const Output& before, const Output& after) {
  const double gain = gainOf(before, after);
  const std::string what = fmt::format("Replica {}", after.replicas);
  if (gain <= 0) return what + " added nothing to the job's output.";
  if (autoscaler.ceiling && before.hourlyCost && after.hourlyCost) {
    const double cost = (*after.hourlyCost - *before.hourlyCost) / gain;
    if (cost <= *autoscaler.ceiling) return {};
    return fmt::format("{} cost {:.2f} a productive GPU-hour, above the ceiling of {:.2f}.", what,
                       cost, *autoscaler.ceiling);
  }
  if (gain >= leastShare * before.productiveGpus / before.replicas) return {};
  return what + " added under half of what each of the others yields.";
}

/// A further replica does no better than the mean of those that are there.
Advice weighAnother(const Autoscaler& autoscaler, const Situation& situation, const Output& now) {
  const auto hold = [&](std::string_view reason, std::string message) {
    return Advice{now.replicas, reason, std::move(message), true};
  };
  if (auto stalls = describeStalls(situation.replicas); !stalls.empty()) {
    return hold(reasons::storageBound, std::move(stalls));
  }
  if (now.productiveGpus <= 0) return hold(reasons::aboveCeiling, "The job yields nothing.");
  if (autoscaler.ceiling) {
    if (!now.hourlyCost) return hold(reasons::unpriced, "Not all its nodes have a price.");
    if (const double cost = *now.hourlyCost / now.productiveGpus; cost > *autoscaler.ceiling) {
      return hold(reasons::aboveCeiling,
                  fmt::format("The job already costs {:.2f} a productive GPU-hour, above the "
                              "ceiling of {:.2f}.",
                              cost, *autoscaler.ceiling));
    }
  }
  return {now.replicas + 1, reasons::worthTrying,
          fmt::format("The job yields {:.1f} productive GPUs with {}, so one more is worth a try.",
                      now.productiveGpus, counted(now.replicas, "replica"))};
}

/// Gives up on a replica on trial that has no place to run, or keeps crashing.
void noteFailedStart(const Situation& situation, Trial& trial) {
  constexpr Duration patience = 30min;
  if (!trial.baseline || trial.baseline->replicas != situation.current - 1) return;
  if (situation.replicas.empty()) return;
  const auto born = [](const Replica& replica) { return replica.pod->meta.created; };
  const Pod& newest = *std::ranges::max_element(situation.replicas, {}, born)->pod;
  if (newest.ready || situation.now < newest.meta.created + patience) return;
  trial.baseline.reset();
  trial.setback = {situation.current, situation.now,
                   fmt::format("Replica {} was not ready within {}.", situation.current,
                               formatDuration(patience))};
}

/// A setback stands until it is time to try again, or a person sets a larger size.
std::optional<Advice> heedSetback(const Autoscaler& autoscaler, const Situation& situation,
                                  Trial& trial) {
  if (!trial.setback) return std::nullopt;
  const auto& [replicas, at, message] = *trial.setback;
  const int current = situation.current;
  const Time retry = at + autoscaler.training.retryAfter;
  if (current > replicas || situation.now >= retry) {
    trial.setback.reset();
  } else if (current == replicas) {
    return Advice{current - 1, reasons::didNotPay, message};
  } else if (current == replicas - 1) {
    return Advice{current, reasons::didNotPay,
                  fmt::format("{} It is tried again from {}.", message, clockTime(retry)), true};
  }
  return std::nullopt;
}

}  // namespace

Advice adviseTraining(const Autoscaler& autoscaler, const Situation& situation, Trial& trial,
                      std::optional<Run>& run) {
  const int current = situation.current;
  noteFailedStart(situation, trial);
  auto pause = heedSetback(autoscaler, situation, trial);
  if (!pause) pause = disturbance(situation);
  if (pause) {
    run.reset();
    return *pause;
  }
  const auto output = measure(autoscaler.training, situation, run);
  if (!output) {
    return {current, reasons::measuring,
            fmt::format("The job is being measured with {}.", counted(current, "replica"))};
  }

  const auto before = std::exchange(trial.baseline, std::nullopt);
  if (before && before->replicas == current - 1) {
    if (auto objection = objectionTo(autoscaler, *before, *output); !objection.empty()) {
      trial.setback = {current, situation.now, objection};
      return {current - 1, reasons::didNotPay, std::move(objection)};
    }
  }
  Advice advice = weighAnother(autoscaler, situation, *output);
  if (advice.replicas > current && current < autoscaler.maxReplicas) trial.baseline = output;
  return advice;
}

}  // namespace goodput::model::replicas
