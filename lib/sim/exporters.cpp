#include "sim/exporters.h"

#include <algorithm>
#include <cmath>

namespace goodput::sim {
namespace {

constexpr double limitWatts = 700;
constexpr double idleWatts = 63;

constexpr Range lowPower{0.30, 0.45};

double utilizationOf(const Run& run, bool spins) {
  return spins && run.speed < run.load ? std::lerp(0.8, 1.0, run.speed) : run.speed;
}

model::RaidArray arrayOf(const Machine& machine, Duration now) {
  const auto end = machine.endOf(Fault::Kind::Rebuild);
  model::RaidArray array{.name = "md0", .wanted = 4, .working = end ? 3 : 4, .failed = 0};
  array.recovering = end ? 1 : 0;
  if (end) array.secondsLeft = model::toSeconds(*end - now);
  return array;
}

model::NvmeDrive driveOf(const Machine& machine) {
  const bool hot = machine.endOf(Fault::Kind::Throttle).has_value();
  return {.name = "nvme0", .celsius = hot ? 82 : 45, .throttledShare = hot ? 1 : 0};
}

}  // namespace

Exporters::Exporters(const Instruments& instruments, std::uint32_t seed)
    : instruments_(instruments),
      rng_(rngOf(seed, Stream::Telemetry)),
      imageRng_(rngOf(seed, Stream::Images)) {}

// Images are drawn in the order of their numbers, so that every policy meets the same ones.
const Exporters::Image& Exporters::imageOf(const Job& job) {
  const auto draw = [&] { return std::uniform_real_distribution()(imageRng_); };
  while (images_.size() <= job.image) {
    const bool spins = draw() < instruments_.spinningImages;
    const bool frugal = draw() < instruments_.lowPowerImages;
    const double low = std::lerp(lowPower.min, lowPower.max, draw());
    images_.push_back({spins, frugal ? low : instruments_.workingPower});
  }
  return images_[job.image];
}

double Exporters::noisy(double reading) {
  return reading * std::max(0.0, 1 + instruments_.noise * normal_(rng_));
}

void Exporters::addGpus(model::Sample& sample, const Machine& machine) {
  sample.gpus.resize(static_cast<std::size_t>(machine.site.capacity[model::placement::Gpus]));
  auto gpu = sample.gpus.begin();
  for (const Task* task : machine.tasks) {
    const Run& run = *task->run;
    const Image image = imageOf(run.job);
    const double power = std::lerp(instruments_.waitingPower, image.workingPower, run.speed);
    const model::InternedText pod = task->shown ? task->shown->meta.key() : "";
    for (int held = 0; held < task->gpus(); ++held, ++gpu) {
      gpu->pod = pod;
      gpu->utilization = std::min(1.0, noisy(utilizationOf(run, image.spins)));
      gpu->meanWatts = noisy(power * limitWatts);
      gpu->limitWatts = limitWatts;
    }
  }
  std::fill(gpu, sample.gpus.end(),
            model::Gpu{.utilization = 0, .meanWatts = idleWatts, .limitWatts = limitWatts});
  for (std::size_t i = 0; i < sample.gpus.size(); ++i) sample.gpus[i].name = std::to_string(i);
}

model::Mount Exporters::mountOf(const Machine& machine) {
  double read = 0;
  double missed = 0;
  for (const Task* task : machine.tasks) {
    const double mbps = task->demand[model::placement::Storage] * task->run->speed;
    read += mbps;
    missed += mbps * task->missShare;
  }
  model::Mount mount{.name = "/data", .type = "fuse", .readBytesPerSecond = noisy(missed) * 1e6};
  if (machine.cacheWarmAt.empty()) return mount;
  // Each read is of a megabyte.
  mount.cacheHitsPerSecond = read - missed;
  mount.cacheMissesPerSecond = missed;
  return mount;
}

std::optional<model::Sample> Exporters::scrape(const Machine& machine, Duration now) {
  if (!machine.up()) return model::Sample{};
  if (std::bernoulli_distribution(instruments_.missing)(rng_)) return std::nullopt;
  model::Sample sample{.arrays = {arrayOf(machine, now)},
                       .drives = {driveOf(machine)},
                       .mounts = {mountOf(machine)}};
  addGpus(sample, machine);
  return sample;
}

}  // namespace goodput::sim
