#include "sim/script.h"

#include <algorithm>
#include <cmath>

#include "sim/rng.h"

namespace goodput::sim {
namespace {

using model::toHours;

Duration fromHours(double hours) { return model::fromSeconds(hours * 3600); }

std::discrete_distribution<std::size_t> byWeight(const std::vector<Weighted>& choices) {
  std::vector<double> weights;
  for (const Weighted& each : choices) weights.push_back(each.weight);
  return {weights.begin(), weights.end()};
}

std::vector<Submission> drawSubmissions(const JobMix& mix, Duration duration, Rng& rng) {
  std::vector<Submission> submissions;
  if (mix.offeredGpus <= 0) return submissions;
  const double open = toHours(mix.burstLasts);
  const double period = toHours(mix.burstEvery);
  std::exponential_distribution gap(arrivalsPerHour(mix) * period / open);
  std::lognormal_distribution work(std::log(toHours(mix.medianWork)), mix.sigma);
  auto size = byWeight(mix.gpus);

  // This clock runs only during bursts.
  for (double clock = gap(rng);; clock += gap(rng)) {
    const double at = std::floor(clock / open) * period + std::fmod(clock, open);
    if (at >= toHours(duration)) return submissions;
    submissions.push_back(
        {fromHours(at), fromHours(work(rng)), static_cast<int>(mix.gpus[size(rng)].value)});
  }
}

std::vector<Job> drawJobs(const Scenario& scenario, Rng rng) {
  const JobMix& mix = scenario.jobs;
  const auto within = [&](Range range) {
    return std::lerp(range.min, range.max, std::uniform_real_distribution()(rng));
  };
  auto appetite = byWeight(mix.appetites);

  std::vector<Job> jobs(scenario.service.replicas, replicaOf(scenario, {}));
  for (const Submission& submission :
       mix.trace.empty() ? drawSubmissions(mix, scenario.duration, rng) : mix.trace) {
    const std::size_t image = appetite(rng);
    jobs.push_back({submission, within(mix.cpusPerGpu), within(mix.memoryGiBPerGpu), image,
                    mix.appetites[image].value});
  }
  return jobs;
}

void drawTeams(std::vector<Job>& jobs, const std::vector<Team>& teams, Rng rng) {
  std::vector<double> weights;
  for (const Team& each : teams) weights.push_back(each.jobs);
  std::discrete_distribution<std::size_t> team(weights.begin(), weights.end());
  for (Job& job : jobs) job.team = job.serving ? 0 : team(rng);
}

void drawFaults(std::vector<Fault>& faults, const Scenario& scenario, Fault::Kind kind,
                const Faults::Slowdown& slowdown, Rng& rng) {
  if (slowdown.share <= 0) return;
  const double lasts = toHours(slowdown.lasts);
  std::exponential_distribution calm(slowdown.share / (1 - slowdown.share) / lasts);
  for (int node = 0; node < scenario.scaling.maxNodes; ++node) {
    // Some began before the run did.
    for (double at = calm(rng) - lasts; at < toHours(scenario.duration); at += lasts + calm(rng)) {
      faults.push_back(
          {kind, node, fromHours(std::max(at, 0.0)), fromHours(lasts + std::min(at, 0.0))});
    }
  }
}

}  // namespace

double arrivalsPerHour(const JobMix& mix) {
  double gpus = 0;
  double weights = 0;
  for (const auto& [value, weight] : mix.gpus) {
    gpus += value * weight;
    weights += weight;
  }
  const double meanHours = toHours(mix.medianWork) * std::exp(mix.sigma * mix.sigma / 2);
  return mix.offeredGpus / (gpus / weights * meanHours);
}

Job replicaOf(const Scenario& scenario, Duration at) {
  return {{.at = at, .work = 2 * scenario.duration, .gpus = scenario.node.gpus},
          scenario.jobs.cpusPerGpu.min,
          scenario.jobs.memoryGiBPerGpu.min,
          scenario.jobs.appetites.size(),
          scenario.service.mbpsPerGpu,
          true};
}

Script scriptOf(const Scenario& scenario, std::uint32_t seed) {
  Script script{drawJobs(scenario, rngOf(seed, Stream::Jobs)), scenario.faults.scripted};
  drawTeams(script.jobs, scenario.jobs.teams, rngOf(seed, Stream::Teams));
  Rng rng = rngOf(seed, Stream::Faults);
  drawFaults(script.faults, scenario, Fault::Kind::Rebuild, scenario.faults.rebuilds, rng);
  drawFaults(script.faults, scenario, Fault::Kind::Throttle, scenario.faults.throttles, rng);
  std::ranges::stable_sort(script.faults, {}, &Fault::at);
  return script;
}

}  // namespace goodput::sim
