#include "kube/store.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace goodput::kube {
namespace {

// The separator sorts before every character of a name.
std::string keyOf(std::string_view ns, std::string_view name) {
  std::string key;
  key.reserve(ns.size() + 1 + name.size());
  key.append(ns).append(1, '\0').append(name);
  return key;
}

std::string keyOf(json::View object) {
  const json::View metadata = object["metadata"];
  return keyOf(metadata["namespace"].text(), metadata["name"].text());
}

std::string_view versionOf(json::View object) {
  return object["metadata"]["resourceVersion"].text();
}

/// Versions of one resource are integers of any length.
bool isNewer(std::string_view a, std::string_view b) {
  return std::pair(a.size(), a) > std::pair(b.size(), b);
}

}  // namespace

Store::Store(Codec codec, std::function<void()> onChange)
    : codec_(std::move(codec)), onChange_(std::move(onChange)) {}

void Store::replace(const std::function<std::string(const Visitor&)>& list) {
  {
    // A list holds every write made before it began. Only later ones may outrank it, so a cache
    // also follows an etcd that was restored from a backup.
    const std::lock_guard lock(mutex_);
    for (auto& [key, entry] : entries_) entry.written = false;
  }
  Entries fresh;
  const std::string version = list([&](json::View object) {
    std::string key = keyOf(object);
    Entry entry = decode(key, object);
    fresh.emplace_hint(fresh.end(), std::move(key), std::move(entry));
  });

  change([&] {
    for (const auto& [key, entry] : entries_) {
      if (entry.written && isNewer(entry.version, version)) fresh[key] = entry;
    }
    const auto objectOf = [](const Entries::value_type& item) { return item.second.object.get(); };
    const bool same = std::ranges::equal(fresh, entries_, {}, objectOf, objectOf);
    entries_.swap(fresh);
    version_ = version;
    return !std::exchange(synced_, true) || !same;
  });
}

void Store::apply(std::string_view type, json::View object) {
  const std::string key = keyOf(object);
  const std::string_view version = versionOf(object);
  if (version.empty()) return;
  const bool stored = type == "ADDED" || type == "MODIFIED";
  Entry entry = stored ? decode(key, object) : Entry{};
  change([&] {
    version_ = version;
    if (isAhead(key, version)) return false;
    if (stored) return put(key, std::move(entry));
    return type == "DELETED" && entries_.erase(key) > 0;
  });
}

void Store::accept(json::View written) {
  const std::string key = keyOf(written);
  const std::string_view version = versionOf(written);
  if (version.empty()) return;
  Entry entry = decode(key, written);
  entry.written = true;
  change([&] {
    // A watch that has passed this version has shown the write, and any deletion since.
    if (!isNewer(version, version_)) return false;
    const auto known = entries_.find(key);
    if (known != entries_.end() && isNewer(known->second.version, version)) return false;
    return put(key, std::move(entry));
  });
}

void Store::clear() {
  change([this] { return !std::exchange(entries_, {}).empty(); });
}

bool Store::synced() const {
  const std::lock_guard lock(mutex_);
  return synced_;
}

std::string Store::version() const {
  const std::lock_guard lock(mutex_);
  return version_;
}

Store::Object Store::find(std::string_view ns, std::string_view name) const {
  return cached(keyOf(ns, name)).object;
}

std::uint64_t Store::visitIfChanged(std::uint64_t generation,
                                    const std::function<void(const Object&)>& visit) const {
  const std::lock_guard lock(mutex_);
  if (generation == generation_) return generation_;
  for (const auto& [key, entry] : entries_) {
    if (entry.object) visit(entry.object);
  }
  return generation_;
}

// Runs without the lock, and shares the cached value where it can: a relist then costs little.
Store::Entry Store::decode(const std::string& key, json::View object) const {
  Entry old = cached(key);
  Entry entry{std::string(versionOf(object)), std::move(old.object)};
  if (!old.version.empty() && old.version == entry.version) return entry;
  try {
    Object decoded = codec_.decode(object);
    if (!entry.object || !codec_.equal(entry.object, decoded)) entry.object = std::move(decoded);
  } catch (const std::exception& error) {
    const json::View metadata = object["metadata"];
    spdlog::warn("skipping an object that cannot be read namespace={} name={} error=\"{}\"",
                 metadata["namespace"].text(), metadata["name"].text(), error.what());
  }
  return entry;
}

Store::Entry Store::cached(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? Entry{} : found->second;
}

bool Store::isAhead(const std::string& key, std::string_view version) const {
  const auto found = entries_.find(key);
  return found != entries_.end() && found->second.written &&
         isNewer(found->second.version, version);
}

bool Store::put(const std::string& key, Entry entry) {
  Entry& place = entries_[key];
  // The reply to a write and its watch event may have been decoded side by side.
  if (place.version == entry.version) return false;
  const bool changed = place.object != entry.object;
  place = std::move(entry);
  return changed;
}

void Store::change(const std::function<bool()>& edit) {
  {
    const std::lock_guard lock(mutex_);
    if (!edit()) return;
    ++generation_;
  }
  if (onChange_) onChange_();
}

}  // namespace goodput::kube
