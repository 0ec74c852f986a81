#include "agent/sources/mounts.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "agent/text.h"

namespace goodput::agent {
namespace {

constexpr Metric nfsBytesMetric{"node_mountstats_nfs_total_read_bytes_total", Kind::Counter,
                                "Bytes read from the server."};
constexpr Metric requestsMetric{"node_mountstats_nfs_operations_requests_total", Kind::Counter,
                                "Requests completed."};
constexpr Metric timeoutsMetric{"node_mountstats_nfs_operations_major_timeouts_total",
                                Kind::Counter, "Major timeouts."};
constexpr Metric responseTimeMetric{"node_mountstats_nfs_operations_response_time_seconds_total",
                                    Kind::Counter, "Time from sending to the reply."};
constexpr Metric requestTimeMetric{"node_mountstats_nfs_operations_request_time_seconds_total",
                                   Kind::Counter, "Time from queueing to completion."};
constexpr Metric fuseWaitingMetric{"goodput_fuse_waiting_requests", Kind::Gauge,
                                   "Requests that the daemon has yet to answer."};
constexpr Metric probeInfoMetric{"goodput_probe_info", Kind::Gauge,
                                 "The probed path's file system."};

/// The kernel writes a blank in a path as `\040`.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\\' && i + 3 < text.size()) {
      std::from_chars(text.begin() + i + 1, text.begin() + i + 4, byte, 8);
      i += 3;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

struct Mount {
  /// MAJOR:MINOR
  std::string device;
  std::string point;
  std::string type;
  std::string source;
};

std::vector<Mount> readMounts(const Host& host) {
  const auto text = hostView(host, "mountinfo");
  std::vector<Mount> mounts;
  for (const auto line : lines(text)) {
    const auto head = words(line);
    const auto tail = words(between(line, " - ", ""));
    if (head.size() < 5 || tail.size() < 2) continue;
    mounts.push_back(
        {std::string(head[2]), unescaped(head[4]), std::string(tail[0]), unescaped(tail[1])});
  }
  return mounts;
}

bool holds(const Mount& mount, const std::string& path) {
  return mount.point == "/" || (path + "/").starts_with(mount.point + "/");
}

/// A connection is named by its device number, in the kernel's own encoding.
std::string deviceOf(const std::string& connection) {
  constexpr int minorBits = 20;
  const auto code = static_cast<std::int64_t>(parseNumber(connection).value_or(0));
  return std::to_string(code >> minorBits) + ":" + std::to_string(code % (1 << minorBits));
}

struct NfsMount {
  std::string name;
  std::string_view address;
  std::string_view protocol;
  std::optional<double> bytesRead;
  /// Each is a name with its colon, and then the counters.
  std::vector<Words> operations;
};

std::vector<NfsMount> parseMountstats(std::string_view text) {
  std::vector<NfsMount> mounts;
  bool inNfs = false;
  bool inOperations = false;
  for (const auto line : lines(text)) {
    if (line.starts_with("device ")) {
      const auto type = between(line, " with fstype ", " ");
      inNfs = type == "nfs" || type == "nfs4";
      inOperations = false;
      if (inNfs) mounts.push_back({.name = unescaped(between(line, "device ", " "))});
      continue;
    }
    auto columns = words(line);
    if (!inNfs || columns.size() < 2) continue;
    auto& mount = mounts.back();
    if (columns[0] == "opts:") mount.address = between(line, "mountaddr=", ",");
    if (columns[0] == "xprt:") mount.protocol = columns[1];
    if (columns[0] == "bytes:") mount.bytesRead = numberAt(columns, 5);
    if (inOperations) mount.operations.push_back(columns);
    if (columns[0] == "per-op") inOperations = true;
  }
  return mounts;
}

void report(const NfsMount& mount, Page& page) {
  const Label name{"export", mount.name};
  const Label address{"mountaddr", mount.address};
  const Label protocol{"protocol", mount.protocol};
  page.add(nfsBytesMetric, {name, address, protocol}, mount.bytesRead);
  for (const auto& columns : mount.operations) {
    const auto operation = trimmed(columns[0], ":");
    // NFS 4 has some seventy, most of them never used.
    if (numberAt(columns, 1) == 0 && operation != "READ") continue;
    const Labels labels{name, address, {"operation", operation}, protocol};
    page.add(requestsMetric, labels, numberAt(columns, 1));
    page.add(timeoutsMetric, labels, numberAt(columns, 3));
    page.add(responseTimeMetric, labels, over(numberAt(columns, 7), 1000));
    page.add(requestTimeMetric, labels, over(numberAt(columns, 8), 1000));
  }
}

}  // namespace

void readNfs(const Host& host, Page& page) {
  const auto text = hostView(host, "mountstats");
  // Every pod that mounts an export adds an entry, with the same counters.
  std::set<std::tuple<std::string, std::string_view, std::string_view>> seen;
  for (const auto& mount : parseMountstats(text)) {
    if (seen.emplace(mount.name, mount.address, mount.protocol).second) report(mount, page);
  }
}

void readFuse(const Host& host, Page& page) {
  const auto folder = host.sys + "/fs/fuse/connections/";
  const auto connections = entries(folder);
  if (connections.empty()) return;
  const auto mounts = readMounts(host);
  for (const auto& connection : connections) {
    const auto mount = std::ranges::find(mounts, deviceOf(connection), &Mount::device);
    const auto waiting = parseNumber(attribute(folder + connection + "/waiting"));
    if (!waiting) page.fail("cannot read " + folder + connection + "/waiting");
    page.add(
        fuseWaitingMetric,
        {{"connection", connection}, {"mountpoint", mount == mounts.end() ? "" : mount->point}},
        waiting);
  }
}

void readProbedMounts(const Host& host, const std::set<std::string>& paths, Page& page) {
  const auto mounts = readMounts(host);
  for (const auto& path : paths) {
    const Mount* deepest = nullptr;
    for (const auto& mount : mounts) {
      // Of two on one point, the later covers the earlier.
      if (holds(mount, path) && (!deepest || mount.point.size() >= deepest->point.size())) {
        deepest = &mount;
      }
    }
    if (!deepest) continue;
    page.add(probeInfoMetric,
             {{"fstype", deepest->type}, {"path", path}, {"source", deepest->source}}, 1);
  }
}

}  // namespace goodput::agent
