#include "agent/sources/raid.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "agent/sources/disks.h"
#include "agent/sources/mdstat.h"
#include "agent/text.h"

namespace goodput::agent {
namespace {

using State = MdArray::State;

constexpr std::chrono::seconds assemblyTime{5};

constexpr Metric disksMetric{"node_md_disks", Kind::State, "Members by state."};
constexpr Metric requiredMetric{"node_md_disks_required", Kind::State,
                                "Members of the whole array."};
constexpr Metric stateMetric{"node_md_state", Kind::State, "What the array is doing."};
constexpr Metric failedMetric{"goodput_md_failed", Kind::State, "The array cannot serve its data."};
constexpr Metric unreadableMetric{"goodput_md_unreadable", Kind::State,
                                  "Its state is not understood."};
constexpr Metric actionMetric{"goodput_md_sync_action", Kind::State,
                              "The sync under way or queued."};
constexpr Metric progressMetric{"goodput_md_sync_progress_ratio", Kind::Gauge, "Share of it done."};
constexpr Metric remainingMetric{"goodput_md_sync_remaining_seconds", Kind::Gauge,
                                 "Time left for it."};
constexpr Metric memberMetric{"goodput_md_member_info", Kind::Gauge, "A disk under the array."};
constexpr Metric poolMetric{"node_zfs_zpool_state", Kind::State, "The pool's state."};

/// A striped array goes on listing a drive that was pulled, but its link then leads nowhere.
void countPulledMembers(const std::string& folder, MdArray& array) {
  array.wanted = std::max(array.wanted, parseNumber(attribute(folder + "raid_disks")).value_or(0));
  for (auto& member : array.members) {
    const auto link = folder + "dev-" + member.device + "/block";
    std::error_code absent;
    if (!member.faulty && std::filesystem::is_symlink(link, absent) && resolved(link).empty()) {
      member.faulty = true;
      --array.working;
    }
  }
}

/// mdstat calls a repair, and whatever is queued, a resync.
void refineSync(const std::string& folder, MdArray& array) {
  const auto action = attribute(folder + "sync_action");
  if (action == "repair" && array.sync) array.sync->action = action;
  if (!array.sync && attribute(folder + "sync_completed") == "delayed") {
    array.sync = {.action = action, .queued = true};
  }
}

void enrich(const std::string& folder, MdArray& array) {
  if (attribute(folder + "array_state") == "broken") array.state = State::Broken;
  if (array.state == State::Inactive) {
    array.container |= attribute(folder + "level") == "container";
  } else if (array.striped) {
    countPulledMembers(folder, array);
  } else {
    refineSync(folder, array);
  }
}

bool hasFailed(const MdArray& array) {
  return array.state == State::Broken || (array.state == State::Inactive && !array.external) ||
         (array.striped && array.working < array.wanted);
}

/// The one that node_exporter sets to 1.
std::string_view activityOf(const MdArray& array) {
  if (array.state == State::Broken) return "";
  if (array.state == State::Inactive) return "inactive";
  if (!array.sync || array.sync->action == "reshape") return "active";
  if (array.sync->action == "recover") return "recovering";
  return array.sync->action == "check" ? "check" : "resync";
}

void report(const MdArray& array, Page& page) {
  const Label device{"device", array.name};
  if (array.state == State::Unreadable) return page.add(unreadableMetric, {device}, 1);

  const auto count = [&](auto flag) { return std::ranges::count(array.members, true, flag); };
  page.add(requiredMetric, {device}, array.wanted);
  page.add(disksMetric, {device, {"state", "active"}}, array.working);
  page.add(disksMetric, {device, {"state", "failed"}}, count(&MdMember::faulty));
  page.add(disksMetric, {device, {"state", "spare"}}, count(&MdMember::spare));
  for (const auto* activity : {"active", "inactive", "recovering", "resync", "check"}) {
    page.add(stateMetric, {device, {"state", activity}}, activity == activityOf(array));
  }
  page.add(failedMetric, {device}, hasFailed(array));

  if (const auto& sync = array.sync) {
    page.add(actionMetric, {device, {"action", sync->queued ? "queued" : sync->action}}, 1);
    page.add(progressMetric, {device}, sync->progress);
    page.add(remainingMetric, {device}, sync->secondsLeft);
  }
  std::set<std::string_view> disks;
  for (const auto& member : array.members) disks.insert(wholeDisk(member.device));
  for (const auto disk : disks) page.add(memberMetric, {device, {"member", disk}}, 1);
}

std::vector<MdArray> readArrays(const Host& host) {
  const auto path = host.proc + "/mdstat";
  const auto text = contentsIfPresent(path);
  if (!text) return {};  // The md driver is not loaded.
  auto arrays = parseMdstat(*text);
  if (arrays.empty() && !contains(*text, "Personalities")) {
    throw std::runtime_error(path + " is not in the kernel's format");
  }
  for (auto& array : arrays) enrich(host.sys + "/block/" + array.name + "/md/", array);
  return arrays;
}

}  // namespace

void MdReader::operator()(const Host& host, Page& page, Time now) {
  std::map<std::string, Time> assembledBy;
  for (const auto& array : readArrays(host)) {
    const bool inactive = array.state == State::Inactive;
    // Without members it is only a name that something has opened.
    if (array.container || (inactive && array.members.empty())) continue;

    auto& deadline = assembledBy[array.name] = now;
    if (inactive && hasRead_) {
      deadline = assembledBy_.try_emplace(array.name, now + assemblyTime).first->second;
    }
    if (deadline <= now) report(array, page);
  }
  assembledBy_ = std::move(assembledBy);
  hasRead_ = true;
}

void readZfs(const Host& host, Page& page) {
  const auto folder = host.proc + "/spl/kstat/zfs/";
  for (const auto& pool : entries(folder)) {
    if (std::error_code gone; !std::filesystem::is_directory(folder + pool, gone)) continue;
    auto current = attribute(folder + pool + "/state");
    if (current.empty()) {
      page.fail("cannot read the state of pool " + pool);
      continue;
    }
    for (auto& letter : current) letter = static_cast<char>(std::tolower(letter));
    for (const auto* state :
         {"online", "degraded", "faulted", "offline", "removed", "unavail", "suspended"}) {
      page.add(poolMetric, {{"state", state}, {"zpool", pool}}, state == current);
    }
  }
}

}  // namespace goodput::agent
