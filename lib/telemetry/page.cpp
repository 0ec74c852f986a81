#include "telemetry/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "model/text.h"
#include "telemetry/merge.h"

namespace goodput::telemetry {
namespace {

using model::SourceCoverage;

constexpr std::size_t mostCustomSeries = 256;
// DCGM writes a blank 64-bit counter as 2^63 less a little.
constexpr double blankCounter = 9e18;
// What a string or two in a container cost beyond their text.
constexpr std::size_t entryBytes = 64;
constexpr double oldestRaidFileSeconds = 2 * 3600;

const std::vector<const Signal*>* signalsFor(std::string_view metric) {
  static const auto index = [] {
    std::unordered_map<std::string_view, std::vector<const Signal*>> byMetric;
    for (const Signal& signal : signals()) {
      for (const std::string& name : signal.metrics) byMetric[name].push_back(&signal);
    }
    return byMetric;
  }();
  const auto found = index.find(metric);
  return found == index.end() ? nullptr : &found->second;
}

}  // namespace

struct PageBuilder::Note {
  std::string_view metric;
  void (*take)(PageBuilder&, model::Sample&, const Series&);
};

const std::vector<PageBuilder::Note>& PageBuilder::notes() {
  using model::Sample;
  const auto describeDisk = [](PageBuilder&, Sample& sample, const Series& series) {
    const Place place = locate::disk(sample, series);
    if (!place) return;
    sample.disks[*place].model = series["model"];
    sample.disks[*place].transport = series["transport"];
  };
  static const std::vector<Note> all{
      {"node_disk_info", describeDisk},
      {"goodput_disk_info", describeDisk},
      {"node_scrape_collector_success",
       [](PageBuilder& self, Sample&, const Series& series) {
         (series.value == 1 ? self.goodCollectors_ : self.failedCollectors_)
             .emplace(series["collector"]);
         self.textBytes_ += entryBytes + series["collector"].size();
       }},
      {"node_hwmon_chip_names",
       [](PageBuilder& self, Sample& sample, const Series& series) {
         if (series["chip_name"] != "nvme") return;
         if (const Place place = locate::sensorChip(sample, series)) {
           self.nvmeChips_.insert(sample.drives[*place].name);
         }
       }},
      {"goodput_nvme_chip_info",
       [](PageBuilder&, Sample& sample, const Series& series) {
         const Place place = locate::sensorChip(sample, series);
         if (place) sample.drives[*place].device = series["device"];
       }},
      {"node_infiniband_info",
       [](PageBuilder& self, Sample&, const Series& series) {
         if (self.boards_.size() == mostDevicesOfAKind) return;
         self.boards_.emplace(series["device"].substr(0, longestNameBytes),
                              series["board_id"].substr(0, longestNameBytes));
       }},
      {"DCGM_EXP_XID_ERRORS_COUNT",
       [](PageBuilder&, Sample& sample, const Series& series) {
         const auto code = model::parseCount(series["xid"]);
         if (!code || series.value <= 0 || sample.xids.size() == mostDevicesOfAKind) return;
         sample.xids.push_back(
             {std::string(series.firstOf("UUID", "uuid", "gpu").substr(0, longestNameBytes)),
              *code});
       }},
      {"goodput_probe_info",
       [](PageBuilder&, Sample& sample, const Series& series) {
         const Place place = locate::probedPath(sample, series);
         if (!place) return;
         sample.mounts[*place].source = series["source"];
         sample.mounts[*place].type = series["fstype"];
       }},
      // 0 is online, 1 degraded, and the rest are ways to fail.
      {"zfs_pool_health",
       [](PageBuilder&, Sample& sample, const Series& series) {
         const Place place = locate::zfsPool(sample, series);
         if (!place) return;
         sample.volumes[*place].optimal = series.value == 0;
         sample.volumes[*place].degraded = series.value == 1;
         sample.volumes[*place].failed = series.value > 1;
         sample.sights.raid = SourceCoverage::Clear;
       }},
      {"node_time_seconds", [](PageBuilder& self, Sample&,
                               const Series& series) { self.page_.hostSeconds = series.value; }},
      {"node_textfile_mtime_seconds",
       [](PageBuilder& self, Sample&, const Series& series) {
         for (const char* name : {"storcli", "megaraid"}) {
           if (series["file"].find(name) != std::string::npos) self.raidFileTime_ = series.value;
         }
       }},
      {"goodput_agent_state_version",
       [](PageBuilder& self, Sample&, const Series& series) {
         if (series.value >= 0 && series.value <= 0x1p53) {
           self.page_.stateVersion = static_cast<std::uint64_t>(series.value);
         }
       }},
  };
  return all;
}

std::vector<std::string> noteMetrics() {
  std::vector<std::string> metrics;
  for (const auto& note : PageBuilder::notes()) metrics.emplace_back(note.metric);
  return metrics;
}

bool PageBuilder::wants(std::string_view metric) const {
  return signalsFor(metric) || std::ranges::count(notes(), metric, &Note::metric) > 0 ||
         (options_.customMetrics && options_.customMetrics->contains(metric));
}

void PageBuilder::add(const Series& series) {
  if (!std::isfinite(series.value)) return;
  const bool trusted = options_.tenantPod.empty();
  if (series.metric != metric_) signals_ = signalsFor(metric_ = series.metric);
  if (signals_) {
    for (const Signal* signal : *signals_) {
      if (trusted || signal->locate == locate::gcsfuse) read(*signal, series);
    }
  } else if (const auto note = std::ranges::find(notes(), series.metric, &Note::metric);
             trusted && note != notes().end()) {
    note->take(*this, page_.sample, series);
  }
  if (!trusted) return;
  fromHost_ |= series.metric.starts_with("node_");
  if (options_.customMetrics && options_.customMetrics->contains(series.metric)) addCustom(series);
}

void PageBuilder::read(const Signal& signal, const Series& series) {
  if (!signal.label.empty() && std::ranges::count(signal.values, series[signal.label]) == 0) return;
  const Label tenant{"pod", options_.tenantPod};
  const Place device = signal.locate(
      page_.sample, tenant.value.empty() ? series : Series{.labels = std::span(&tenant, 1)});
  if (!device && isFull(page_.sample, signal.field)) {
    ++page_.badLines;
    if (signal.coverage) overflowed_.*signal.coverage = SourceCoverage::Lost;
  }
  if (!device) return;

  const double value = series.value * signal.scale;
  if (signal.kind == Signal::Kind::Gauge) {
    if (value < signal.least || value > signal.most) return;
    model::Reading& reading = readingOf(page_.sample, signal.field, *device);
    reading = std::max(reading, model::Reading(value));
  } else {
    if (series.value < 0 || series.value > blankCounter) return;
    // Series that add up mostly come together, so the search starts from the end.
    const auto total = std::find_if(
        page_.totals.rbegin(), page_.totals.rend(),
        [&](const Page::Total& each) { return each.signal == &signal && each.device == *device; });
    if (total == page_.totals.rend()) {
      page_.totals.push_back({&signal, *device, value});
    } else {
      total->value = signal.sums ? total->value + value : std::max(total->value, value);
    }
  }
  if (signal.coverage) page_.sample.sights.*signal.coverage = SourceCoverage::Clear;
}

void PageBuilder::addCustom(const Series& series) {
  if (page_.sample.custom.size() == mostCustomSeries) {
    ++page_.badLines;
    return;
  }
  model::CustomSeries custom{.metric = std::string(series.metric), .value = series.value};
  std::vector<std::string> pairs;
  for (const auto& [name, value] : series.labels) {
    custom.labels.emplace_back(name, value);
    textBytes_ += entryBytes + 2 * (name.size() + value.size());
    pairs.push_back(fmt::format("{}=\"{}\"", name, value.substr(0, longestNameBytes)));
  }
  custom.name =
      pairs.empty() ? custom.metric : fmt::format("{}{{{}}}", custom.metric, fmt::join(pairs, ","));
  page_.sample.custom.push_back(std::move(custom));
}

std::size_t PageBuilder::bytesHeld() const {
  const auto bytesOf = [](const auto&... lists) { return (std::span(lists).size_bytes() + ...); };
  const model::Sample& sample = page_.sample;
  return textBytes_ + bytesOf(sample.arrays, sample.volumes, sample.drives, sample.gpus,
                              sample.disks, sample.mounts, sample.interfaces, sample.ports,
                              sample.xids, sample.custom, page_.totals);
}

void PageBuilder::keepOnlyNvmeDrives() {
  auto& drives = page_.sample.drives;
  // Totals point at drives by place, so those of other chips keep theirs until rates are taken.
  for (model::NvmeDrive& drive : drives) {
    if (drive.name.starts_with("nvme") || nvmeChips_.contains(drive.name)) {
      page_.sample.sights.nvme = SourceCoverage::Clear;
    } else {
      drive = {};
    }
  }
}

void PageBuilder::describePorts() {
  for (model::Port& port : page_.sample.ports) {
    const auto* board = model::lookUp(boards_, port.name.substr(0, port.name.rfind('/')));
    if (board) port.board = *board;
  }
}

// A textfile outlives the cron job that writes it, and would say "optimal" for ever.
void PageBuilder::distrustStaleRaidFiles() {
  const model::Reading now = page_.hostSeconds;
  if (!now || !raidFileTime_ || *now - *raidFileTime_ < oldestRaidFileSeconds) return;
  for (model::Volume& volume : page_.sample.volumes) {
    if (isHardwareRaid(volume)) volume = {volume.name};
  }
}

// A scrape succeeds even when a collector fails, so only its own word shows that it found nothing.
void PageBuilder::judgeCoverage() {
  const auto ranWell = [&](std::string_view collector) {
    const bool listed = !goodCollectors_.empty() || !failedCollectors_.empty();
    return listed ? goodCollectors_.contains(collector) : fromHost_;
  };
  model::Sights& sights = page_.sample.sights;
  page_.listsArrays = ranWell("mdadm");
  page_.listsPools = ranWell("zfs");
  if (page_.listsArrays) sights.raid = SourceCoverage::Clear;
  if (ranWell("hwmon")) sights.nvme = SourceCoverage::Clear;
  page_.sample.fromAgent = page_.stateVersion.has_value();
  page_.sample.fromGpuExporter = !page_.sample.fromAgent && !page_.sample.gpus.empty();
  if (page_.sample.fromAgent) sights.mounts = SourceCoverage::Clear;

  // The device that could not be read may be the faulty one.
  const auto doubt = [&](SourceCoverage& coverage, std::string_view collector) {
    if (coverage == SourceCoverage::Clear && failedCollectors_.contains(collector))
      coverage = SourceCoverage::Lost;
  };
  doubt(sights.smart, "smart");
  doubt(sights.gpus, "nvml");
  doubt(sights.mounts, "probe");
  markLost(page_.sample, overflowed_);
}

Page PageBuilder::finish() {
  keepOnlyNvmeDrives();
  describePorts();
  distrustStaleRaidFiles();
  judgeCoverage();
  return std::move(page_);
}

Page readPage(std::string_view text, PageOptions options) {
  PageBuilder builder(std::move(options));
  const int badLines = parseExposition(
      text, [&](std::string_view metric) { return builder.wants(metric); },
      [&](const Series& series) { builder.add(series); });
  Page page = builder.finish();
  page.badLines += badLines;
  return page;
}

}  // namespace goodput::telemetry
