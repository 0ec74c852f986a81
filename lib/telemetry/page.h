#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/sample.h"
#include "telemetry/exposition.h"
#include "telemetry/signals.h"

namespace goodput::telemetry {

using MetricNames = std::set<std::string, std::less<>>;

/// What one exporter said at one moment. Its gauges are in the sample; its counters are not rates
/// yet, and wait beside it.
struct Page {
  struct Total {
    const Signal* signal;
    std::size_t device;
    double value;
  };

  model::Sample sample;
  std::vector<Total> totals;
  /// Set by goodput-agent, which can be asked to wait for it to change.
  std::optional<std::uint64_t> stateVersion;
  /// Whether the collectors of md arrays and of ZFS pools ran without error.
  bool listsArrays = false;
  bool listsPools = false;
  /// The host's clock.
  model::Reading hostSeconds;
  int badLines = 0;
};

inline bool isHardwareRaid(const model::Volume& volume) {
  return volume.name.starts_with("megaraid/");
}

struct PageOptions {
  /// What custom rules ask for. May be null.
  const MetricNames* customMetrics = nullptr;
  /// Set for a pod that any tenant could have made. Only its gcsfuse series are read, under this
  /// name: nothing that it says may lead to a taint.
  std::string tenantPod;
};

/// Gathers series, from a scrape or from Prometheus, into a Page.
class PageBuilder {
 public:
  explicit PageBuilder(PageOptions options = {}) : options_(std::move(options)) {}

  bool wants(std::string_view metric) const;
  void add(const Series& series);
  /// Roughly, and at no cost.
  std::size_t bytesHeld() const;
  Page finish();

 private:
  void read(const Signal& signal, const Series& series);
  void addCustom(const Series& series);
  void keepOnlyNvmeDrives();
  void describePorts();
  void distrustStaleRaidFiles();
  void judgeCoverage();

  /// Series that describe a device or the page, rather than measure anything.
  struct Note;
  static const std::vector<Note>& notes();
  friend std::vector<std::string> noteMetrics();

  PageOptions options_;
  Page page_;
  /// A metric's series come together, so its signals are looked up once.
  std::string metric_;
  const std::vector<const Signal*>* signals_ = nullptr;
  MetricNames nvmeChips_;
  /// By InfiniBand adapter.
  model::ByName<std::string> boards_;
  MetricNames goodCollectors_, failedCollectors_;
  /// The kinds that had more devices than a sample holds.
  model::Sights overflowed_;
  /// Of custom series and of the sets above.
  std::size_t textBytes_ = 0;
  bool fromHost_ = false;
  model::Reading raidFileTime_;
};

/// The metrics that a PageBuilder reads besides those of the signals.
std::vector<std::string> noteMetrics();

Page readPage(std::string_view text, PageOptions options = {});

}  // namespace goodput::telemetry
