#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/time.h"
#include "telemetry/packed_sample.h"
#include "telemetry/source.h"

namespace goodput::telemetry {

/// A source that has been silent for this many intervals says nothing any more.
inline constexpr int staleIntervals = 4;

struct Origin {
  /// Any key that names one node for its whole life.
  std::string node;
  /// The kind of exporter. A new instance of a job stands in for one that has gone.
  std::string job;
  std::string instance;
  /// Any tenant could have made it, so no timer waits to hear from it.
  bool tenant = false;

  auto operator<=>(const Origin&) const = default;
};

/// The latest telemetry of every node, for any thread.
class Store {
 public:
  struct Changes {
    std::unordered_set<std::string> nodes;
    std::uint64_t revision = 0;
  };

  explicit Store(model::Duration interval) : interval_(interval) {}

  /// `takenAt` is when the exporter was read, by whichever clock read it; `now` is by ours.
  void put(const Origin& origin, Page page, model::Time takenAt, model::Time now);
  /// The source's pod is gone, so another of its job takes over without waiting for its silence.
  void depart(const Origin& origin, model::Time now);
  /// Retires the sources that have fallen silent.
  void expire(model::Time now);

  /// `revision` is that of the changes which the caller has seen, or 0.
  Changes changesSince(std::uint64_t revision) const;
  /// All its sources as one. Empty for a node that has none.
  model::Sample sample(const std::string& node) const;

 private:
  struct Feed {
    std::string job;
    std::string instance;
    Source source;
    PackedSample sample;
    model::Time takenAt;
    model::Time heardAt;
    bool stale = false;
    bool departed = false;
    bool tenant = false;
  };
  struct NodeFeeds {
    /// The one that was read last comes last.
    std::vector<Feed> feeds;
    std::uint64_t revision = 0;
    model::Time changedAt;
  };

  void noteChange(NodeFeeds& node, model::Time now);

  model::Duration interval_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, NodeFeeds> nodes_;
  std::uint64_t revisions_ = 0;
};

}  // namespace goodput::telemetry
