#include "telemetry/freeze.h"

#include <algorithm>
#include <functional>

#include "telemetry/merge.h"

namespace goodput::telemetry {
namespace {

template <typename... Parts>
std::size_t fingerprintOf(const Parts&... parts) {
  std::size_t hash = 0;
  ((hash = hash * 1'000'003 + std::hash<Parts>()(parts)), ...);
  return hash;
}

void dropPage(Page& page) {
  model::Sample blank;
  markLost(blank, page.sample.sights);
  page = {.sample = std::move(blank)};
}

/// The GPUs stay listed: they are unmeasured, and have not vanished.
void dropGpus(Page& page, const std::vector<std::size_t>& frozen) {
  for (const Signal& signal : signals()) {
    if (!isOfGpu(signal)) continue;
    for (const std::size_t gpu : frozen) readingOf(page.sample, signal.field, gpu).reset();
  }
  std::erase_if(page.totals, [&](const Page::Total& total) {
    return isOfGpu(*total.signal) && std::ranges::count(frozen, total.device) > 0;
  });
  std::erase_if(page.sample.custom,
                [](const model::CustomSeries& series) { return describesGpu(series.metric); });
  page.sample.sights.gpus = model::SourceCoverage::Lost;
}

}  // namespace

void FreezeDetector::dropFrozen(Page& page, model::Time takenAt) {
  std::vector<Pulse> next;
  const auto standsStill = [&](std::size_t hash) {
    const auto before = std::ranges::find(pulses_, hash, &Pulse::hash);
    next.push_back({hash, before == pulses_.end() ? takenAt : std::min(before->since, takenAt)});
    return takenAt - next.back().since >= slowestRefresh;
  };

  std::vector<std::size_t> frozenGpus;
  for (const Page::Total& total : page.totals) {
    // A card that lacks the counter reads 0 for ever.
    if (total.signal->kind != Signal::Kind::Heartbeat || total.value == 0) continue;
    const model::Gpu& gpu = page.sample.gpus[total.device];
    if (standsStill(fingerprintOf(gpu.name, gpu.slice, total.value, gpu.watts))) {
      frozenGpus.push_back(total.device);
    }
  }
  if (!frozenGpus.empty()) dropGpus(page, frozenGpus);
  if (page.hostSeconds && standsStill(fingerprintOf(*page.hostSeconds))) dropPage(page);
  pulses_ = std::move(next);
}

}  // namespace goodput::telemetry
