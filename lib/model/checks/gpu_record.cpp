#include "model/checks/gpu_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "model/checks/names.h"

namespace goodput::model {
namespace {

using Gauge = GpuRecord::Gauge;

/// A report must stay small, whatever an exporter says.
constexpr std::size_t mostMarks = 128;
constexpr std::size_t mostKeptFaults = 32;

class Recorder {
 public:
  Recorder(const GpuRecord& before, const Node& node, int roster, Time now)
      : before_(before),
        node_(node),
        now_(now),
        marks_(before.marks.thawed()),
        faults_(before.faults.thawed()),
        watched_(before.watched),
        tested_(before.tested),
        roster_(roster) {}

  void endFaults(const Policy* policy, const List<NodeJob>& jobs) {
    std::erase_if(faults_, [&](const auto& fault) { return fault.bootId != node_.bootId; });
    if (faults_.empty() || !policy || !policy->recoveryTest) return;
    const auto job = named(jobs, before_.testName(node_));
    if (!job || job->outcome != NodeJob::Outcome::Passed) return;
    tested_ = std::erase_if(faults_, [&](const auto& fault) {
                return std::ranges::count(policy->recoveryTest->checks, fault.check) > 0;
              }) > 0;
  }

  /// `complete` is whether a reading that the sample lacks is known to be zero.
  void read(const Gpu& gpu, bool complete) {
    const Reading xid = complete ? gpu.lastXid.value_or(0) : gpu.lastXid;
    if (const auto last = note(gpu.name, Gauge::LastXid, xid); last && *xid != *last) {
      keepXid(gpu.name, nameOf(gpu), static_cast<int>(*xid));
    }
    const auto count = [&](Gauge gauge, Reading errors) {
      if (const auto last = note(gpu.name, gauge, errors); last && errors > last) {
        keep(checkNames::gpuMemory, gpu.name, nameOf(gpu) + ": a new double-bit error");
      }
    };
    count(Gauge::DoubleBitErrors, gpu.doubleBitErrors);
    count(Gauge::UncorrectableRows, gpu.uncorrectableRows);
  }

  /// These are at most minutes old, so they are news even when first seen.
  void readRecentXids(const Sample& sample) {
    const auto isOver = [&](const GpuRecord::Mark& mark) {
      return mark.gauge == Gauge::RecentXid && sample.heardAt &&
             std::ranges::count(sample.xids, RecentXid{mark.gpu, static_cast<int>(mark.value)}) ==
                 0;
    };
    std::erase_if(marks_, isOver);
    for (const auto& [name, code] : sample.xids) {
      const GpuRecord::Mark mark{name, Gauge::RecentXid, 1.0 * code};
      if (!needsReset(code) || std::ranges::count(marks_, mark) > 0) continue;
      if (marks_.size() < mostMarks) marks_.push_back(mark);
      const auto gpu = std::ranges::find(sample.gpus, name, &Gpu::name);
      keepXid(name, gpu == sample.gpus.end() ? name : nameOf(*gpu), code);
    }
  }

  GpuRecord record() && {
    return {std::move(marks_), std::move(faults_), watched_, tested_, roster_};
  }

 private:
  /// Returns the reading before, if there is a new one and it can be compared with that.
  Reading note(const std::string& gpu, Gauge gauge, Reading value) {
    if (!value) return std::nullopt;
    watched_ |= GpuRecord::bitOf(gauge);
    const auto mark = std::ranges::find_if(
        marks_, [&](const auto& each) { return each.gauge == gauge && each.gpu == gpu; });
    const double last = mark == marks_.end() ? 0 : mark->value;
    const bool known = mark != marks_.end() || roster_ == before_.roster;
    if (*value != last) {
      if (mark != marks_.end()) marks_.erase(mark);
      if (marks_.size() == mostMarks) return std::nullopt;
      if (*value > 0) marks_.push_back({gpu, gauge, *value});
    }
    return known && before_.watches(gauge) ? Reading(last) : std::nullopt;
  }

  void keepXid(const std::string& gpu, const std::string& name, int xid) {
    if (needsReset(xid)) keep(checkNames::gpuXid, gpu, fmt::format("{}: Xid {}", name, xid));
  }

  void keep(std::string_view check, const std::string& gpu, std::string evidence) {
    std::erase_if(faults_, [&](const auto& each) { return each.evidence == evidence; });
    if (faults_.size() == mostKeptFaults) faults_.pop_back();
    faults_.push_back({std::string(check), gpu, std::move(evidence), node_.bootId, now_});
    tested_ = false;
  }

  const GpuRecord& before_;
  const Node& node_;
  Time now_;
  std::vector<GpuRecord::Mark> marks_;
  std::vector<GpuRecord::Fault> faults_;
  unsigned watched_;
  bool tested_;
  int roster_;
};

int rosterOf(const std::vector<Gpu>& gpus) {
  std::set<std::string_view> cards;
  for (const Gpu& gpu : gpus) cards.insert(gpu.name);
  std::size_t digest = 0;
  for (const std::string_view card : cards) digest += std::hash<std::string_view>()(card);
  return static_cast<int>(digest % std::numeric_limits<int>::max());
}

}  // namespace

// 109 is left out: NVIDIA's catalogue says to reset, and its own DRA driver blames the application.
bool needsReset(int xid) {
  constexpr std::array xids{46,  48,  54,  62,  64,  74,  79,  95,  110,
                            119, 120, 136, 140, 143, 151, 155, 156, 158};
  return std::ranges::count(xids, xid) > 0;
}

std::string nameOf(const Gpu& gpu) { return "GPU " + (gpu.index.empty() ? gpu.name : gpu.index); }

bool answers(const Gpu& gpu) {
  return gpu.utilization || gpu.engineActivity || gpu.celsius || gpu.watts || gpu.meanWatts;
}

bool GpuRecord::keeps(std::string_view check) const {
  return std::ranges::count(faults, check, &Fault::check) > 0;
}

std::string GpuRecord::testName(const Node& node) const {
  Time latest;
  for (const Fault& fault : faults) latest = std::max(latest, fault.at);
  return fmt::format("recovery-{}-g{}", node.meta.uid, latest.time_since_epoch() / 1s);
}

GpuRecord updated(const GpuRecord& before, const Sample& sample, const Node& node,
                  const Policy* policy, const List<NodeJob>& jobs, Time now) {
  Recorder recorder(before, node, sample.gpus.empty() ? before.roster : rosterOf(sample.gpus), now);
  recorder.endFaults(policy, jobs);
  for (const Gpu& gpu : sample.gpus) {
    // Slices repeat their card's readings, but not every one of them need have each.
    const bool complete = sample.fromGpuExporter && sample.sights.gpus != SourceCoverage::Lost &&
                          std::ranges::none_of(sample.gpus, [&](const Gpu& other) {
                            return other.lastXid && other.name == gpu.name;
                          });
    recorder.read(gpu, complete);
  }
  recorder.readRecentXids(sample);
  return std::move(recorder).record();
}

}  // namespace goodput::model
