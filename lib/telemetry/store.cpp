#include "telemetry/store.h"

#include <algorithm>

#include "telemetry/merge.h"

namespace goodput::telemetry {
namespace {

// After this a silent source is taken to be uninstalled, and the others speak for the node again.
constexpr int forgottenIntervals = 240;

}  // namespace

void Store::put(const Origin& origin, Page page, model::Time takenAt, model::Time now) {
  const std::lock_guard lock(mutex_);
  NodeFeeds& node = nodes_[origin.node];
  const auto find = [&](const auto& fits) {
    return std::ranges::find_if(
        node.feeds, [&](const Feed& feed) { return feed.job == origin.job && fits(feed); });
  };
  auto known = find([&](const Feed& feed) { return feed.instance == origin.instance; });
  if (known == node.feeds.end()) known = find([](const Feed& feed) { return feed.departed; });
  if (known == node.feeds.end()) known = find([](const Feed& feed) { return feed.stale; });
  if (known == node.feeds.end()) known = node.feeds.insert(known, {origin.job});

  Feed& feed = *known;
  // A pod's successor reads the same counters of the kernel, so their rates go on.
  if (feed.instance != origin.instance && feed.stale) feed = {origin.job};
  feed.instance = origin.instance;
  feed.departed = false;
  feed.sample = PackedSample(feed.source.update(std::move(page), takenAt, interval_ / 2));
  feed.takenAt = takenAt;
  feed.heardAt = now;
  feed.stale = false;
  feed.tenant = origin.tenant;
  // Prometheus hands over what it read a while ago, which must not cover what is newer.
  const auto later = std::find_if(known + 1, node.feeds.end(),
                                  [&](const Feed& other) { return other.takenAt > takenAt; });
  std::rotate(known, known + 1, later);
  noteChange(node, now);
}

void Store::depart(const Origin& origin, model::Time now) {
  const std::lock_guard lock(mutex_);
  const auto node = nodes_.find(origin.node);
  if (node == nodes_.end()) return;
  auto& feeds = node->second.feeds;
  const auto gone = std::ranges::find_if(feeds, [&](const Feed& feed) {
    return feed.job == origin.job && feed.instance == origin.instance;
  });
  if (gone == feeds.end()) return;
  gone->departed = true;
  const auto standsIn = [&](const Feed& feed) {
    return feed.job == origin.job && !feed.stale && !feed.departed;
  };
  if (std::ranges::none_of(feeds, standsIn)) return;
  feeds.erase(gone);
  noteChange(node->second, now);
}

void Store::expire(model::Time now) {
  const std::lock_guard lock(mutex_);
  for (auto& [name, node] : nodes_) {
    for (Feed& feed : node.feeds) {
      if (feed.stale || now - feed.heardAt <= staleIntervals * interval_) continue;
      feed.stale = true;
      feed.sample = PackedSample({.sights = feed.sample.sights()});
      noteChange(node, now);
    }
    const auto forgotten = std::erase_if(node.feeds, [&](const Feed& feed) {
      return now - feed.heardAt > forgottenIntervals * interval_;
    });
    if (forgotten > 0) noteChange(node, now);
  }
  // An emptied node stays for a while, so that readers learn of that change too.
  std::erase_if(nodes_, [&](const auto& each) {
    const NodeFeeds& node = each.second;
    return node.feeds.empty() && now - node.changedAt > forgottenIntervals * interval_;
  });
}

void Store::noteChange(NodeFeeds& node, model::Time now) {
  node.revision = ++revisions_;
  node.changedAt = now;
}

Store::Changes Store::changesSince(std::uint64_t revision) const {
  const std::lock_guard lock(mutex_);
  Changes changes{.revision = revisions_};
  for (const auto& [name, node] : nodes_) {
    if (node.revision > revision) changes.nodes.insert(name);
  }
  return changes;
}

model::Sample Store::sample(const std::string& node) const {
  const std::lock_guard lock(mutex_);
  model::Sample merged;
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return merged;

  const auto& feeds = found->second.feeds;
  for (const Feed& feed : feeds) {
    const auto standsIn = [&](const Feed& other) { return !other.stale && other.job == feed.job; };
    if (!feed.stale) {
      model::Sample sample = feed.sample.unpacked();
      const bool fromAgent = sample.fromAgent;
      overlay(merged, std::move(sample));
      if (feed.tenant) continue;
      merged.heardAt = std::min(merged.heardAt.value_or(feed.heardAt), feed.heardAt);
      merged.fromAgent |= fromAgent;
    } else if (std::ranges::none_of(feeds, standsIn)) {
      markLost(merged, feed.sample.sights());
    }
  }
  return merged;
}

}  // namespace goodput::telemetry
