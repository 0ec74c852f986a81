#include "agent/sources/disks.h"

#include <algorithm>
#include <array>

#include "agent/text.h"

namespace goodput::agent {
namespace {

struct Column {
  std::size_t index;
  double unitsPerValue;
  Metric metric;
};

constexpr double sectorsPerByte = 1.0 / 512;
constexpr std::size_t nameColumn = 2;
constexpr std::array<Column, 9> statColumns{{
    {3, 1, {"node_disk_reads_completed_total", Kind::Counter, "Reads completed."}},
    {5, sectorsPerByte, {"node_disk_read_bytes_total", Kind::Counter, "Bytes read."}},
    {6, 1000, {"node_disk_read_time_seconds_total", Kind::Counter, "Time that reads took."}},
    {7, 1, {"node_disk_writes_completed_total", Kind::Counter, "Writes completed."}},
    {9, sectorsPerByte, {"node_disk_written_bytes_total", Kind::Counter, "Bytes written."}},
    {10, 1000, {"node_disk_write_time_seconds_total", Kind::Counter, "Time that writes took."}},
    {11, 1, {"node_disk_io_now", Kind::Gauge, "Requests in flight."}},
    {12, 1000, {"node_disk_io_time_seconds_total", Kind::Counter, "Time with any in flight."}},
    {13, 1000, {"node_disk_io_time_weighted_seconds_total", Kind::Counter, "Rate: queue depth."}},
}};
constexpr Metric infoMetric{"goodput_disk_info", Kind::Gauge,
                            "A disk's model and how it is reached."};

bool startsWithAny(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

std::string nvmeTransport(const std::string& device) {
  if (auto transport = attribute(device + "/transport"); !transport.empty()) return transport;
  // Under native multipath the device is a subsystem, which links to its controllers.
  for (const auto& name : entries(device)) {
    if (!name.starts_with("nvme")) continue;
    auto transport = attribute(device + "/" + name + "/transport");
    if (!transport.empty()) return transport;
  }
  return "";
}

std::string transportOf(std::string_view name, const std::string& device) {
  if (name.starts_with("nvme")) return nvmeTransport(device);
  if (startsWithAny(name, {"nbd", "rbd"})) return std::string(name.substr(0, 3));
  if (!name.starts_with("sd")) return "";
  const auto route = resolved(device);
  if (contains(route, "/session")) return "iscsi";
  return contains(route, "/rport-") ? "fc" : "";
}

}  // namespace

std::string_view wholeDisk(std::string_view device) {
  // The kernel puts a "p" before the partition's number if the disk's own name ends in a digit.
  const auto stem = device.substr(0, device.find_last_not_of("0123456789") + 1);
  if (stem.size() > 2 && stem.ends_with('p') && parseNumber(stem.substr(stem.size() - 2, 1))) {
    return stem.substr(0, stem.size() - 1);
  }
  return startsWithAny(device, {"sd", "hd", "vd", "xvd"}) ? stem : device;
}

void readDisks(const Host& host, Page& page) {
  const auto text = contents(host.proc + "/diskstats");
  for (const auto line : lines(text)) {
    const auto columns = words(line);
    if (columns.size() <= statColumns.back().index) continue;
    const auto name = columns[nameColumn];
    if (name != wholeDisk(name) || startsWithAny(name, {"loop", "ram", "zram", "fd"})) continue;

    for (const auto& [index, unitsPerValue, metric] : statColumns) {
      page.add(metric, {{"device", name}}, over(parseNumber(columns[index]), unitsPerValue));
    }
    const auto device = host.sys + "/block/" + std::string(name) + "/device";
    page.add(infoMetric,
             {{"device", name},
              {"model", attribute(device + "/model")},
              {"transport", transportOf(name, device)}},
             1);
  }
}

}  // namespace goodput::agent
