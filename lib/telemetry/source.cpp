#include "telemetry/source.h"

#include <algorithm>
#include <functional>

namespace goodput::telemetry {
namespace {

using namespace std::chrono_literals;

// After this, a reader is taken to be switched off for good.
constexpr model::Duration longestRaidOutage = 1h;

std::size_t hashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

std::size_t keyOf(const Page::Total& total, const model::Sample& sample) {
  const auto deviceHash = [&]<typename Device>(model::Reading Device::*) -> std::size_t {
    const Device& device = devicesOf<Device>(sample)[total.device];
    std::size_t hash = 0;
    if constexpr (requires { device.name; }) hash = hashOf(device.name);
    if constexpr (requires { device.slice; }) hash ^= hashOf(device.slice) * 31;
    return hash;
  };
  return std::visit(deviceHash, total.signal->field) + (total.signal - signals().data());
}

}  // namespace

const Source::Counter* Source::find(std::size_t key) const {
  const auto found = std::ranges::lower_bound(counters_, key, {}, &Counter::key);
  return found != counters_.end() && found->key == key ? &*found : nullptr;
}

Source::Counter Source::advance(Counter now, model::Duration shortestSpan, bool refreshed) const {
  const Counter* before = find(now.key);
  if (!before || now.at < before->at) return now;
  const model::Duration span = now.at - before->at;
  const double rise = now.total - before->total;
  if (span == 0s || span < shortestSpan || (!refreshed && rise == 0 && span < slowestRefresh)) {
    return *before;
  }
  // The kernel's iowait can step back a tick. A larger fall is a reset, and costs this interval.
  if (rise >= -1e-4 * before->total) now.rate = std::max(0.0, rise) / model::toSeconds(span);
  return now;
}

// One check covers md, ZFS and hardware RAID. If the reader of one kind fails, good news from the
// others must not clear that kind's fault.
void Source::noticeMissingRaid(Page& page, model::Time now) {
  const auto vanished = [&](std::optional<model::Time>& seen, bool present, bool listed) {
    if (present || listed) seen = present ? std::optional(now) : std::nullopt;
    return !present && seen && now - *seen < longestRaidOutage;
  };
  const bool arrays = vanished(sawArrays_, !page.sample.arrays.empty(), page.listsArrays);
  const auto& volumes = page.sample.volumes;
  const auto hardware = std::ranges::count_if(volumes, isHardwareRaid);
  const bool pools = vanished(sawPools_, hardware < std::ssize(volumes), page.listsPools);
  const bool controllers = vanished(sawControllers_, hardware > 0, false);
  if (arrays || pools || controllers) page.sample.sights.raid = model::SourceCoverage::Lost;
}

model::Sample Source::update(Page page, model::Time takenAt, model::Duration shortestSpan) {
  freezes_.dropFrozen(page, takenAt);
  noticeMissingRaid(page, takenAt);
  model::Sample& sample = page.sample;
  std::vector<std::size_t> repeatedGpus;
  for (const Page::Total& total : page.totals) {
    if (total.signal->kind != Signal::Kind::Heartbeat) continue;
    const Counter* before = find(keyOf(total, sample));
    if (before && before->total == total.value) repeatedGpus.push_back(total.device);
  }

  std::vector<Counter> next;
  next.reserve(page.totals.size() + sample.custom.size());
  for (const Page::Total& total : page.totals) {
    const Signal& signal = *total.signal;
    const bool repeated = isOfGpu(signal) && std::ranges::count(repeatedGpus, total.device) > 0;
    next.push_back(advance({keyOf(total, sample), total.value, takenAt}, shortestSpan, !repeated));
    const model::Reading rate = next.back().rate;
    if (rate < signal.least || rate > signal.most) continue;
    model::Reading& reading = readingOf(sample, signal.field, total.device);
    reading = std::max(reading, rate);
  }
  for (model::CustomSeries& series : sample.custom) {
    next.push_back(advance({hashOf(series.name), *series.value, takenAt}, shortestSpan, true));
    series.perSecond = next.back().rate;
  }
  std::ranges::sort(next, {}, &Counter::key);
  counters_ = std::move(next);

  std::erase_if(sample.drives, [](const model::NvmeDrive& drive) { return drive.name.empty(); });
  return std::move(sample);
}

}  // namespace goodput::telemetry
