#include "agent/sources/kernel.h"

#include <array>

#include "agent/text.h"

namespace goodput::agent {
namespace {

constexpr double ticksPerSecond = 100;

constexpr Metric cpuMetric{"node_cpu_seconds_total", Kind::Counter,
                           "CPU time, summed over the CPUs."};
constexpr Metric someWaitingMetric{"node_pressure_io_waiting_seconds_total", Kind::Counter,
                                   "Time in which some task waited for I/O."};
constexpr Metric allWaitingMetric{"node_pressure_io_stalled_seconds_total", Kind::Counter,
                                  "Time in which every task waited for I/O."};
constexpr Metric dirtyMetric{"node_memory_Dirty_bytes", Kind::Gauge, "Waiting to be written."};
constexpr Metric writebackMetric{"node_memory_Writeback_bytes", Kind::Gauge, "Being written."};

void addRequired(Page& page, const Metric& metric, std::optional<double> value) {
  if (!value) page.fail("found no value for " + std::string(metric.name));
  page.add(metric, {}, value);
}

}  // namespace

void readCpu(const Host& host, Page& page) {
  constexpr std::array modes{"user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal"};
  const auto text = contents(host.proc + "/stat");
  const auto ticks = words(between(text, "cpu ", "\n"));
  for (std::size_t i = 0; i < modes.size(); ++i) {
    page.add(cpuMetric, {{"cpu", "all"}, {"mode", modes[i]}},
             over(numberAt(ticks, i), ticksPerSecond));
  }
  if (page.empty()) page.fail("found no cpu line in " + host.proc + "/stat");
}

void readPressure(const Host& host, Page& page) {
  const auto text = contents(host.proc + "/pressure/io");
  const auto seconds = [&](std::string_view share) {
    return over(parseNumber(between(between(text, share, "\r\n"), "total=", " ")), 1e6);
  };
  addRequired(page, someWaitingMetric, seconds("some "));
  addRequired(page, allWaitingMetric, seconds("full "));
}

void readMeminfo(const Host& host, Page& page) {
  const auto text = contents(host.proc + "/meminfo");
  addRequired(page, dirtyMetric, times(numberAfter(text, "Dirty:"), 1024));
  addRequired(page, writebackMetric, times(numberAfter(text, "Writeback:"), 1024));
}

void readVmstat(const Host& host, Page& page) {
  const auto text = contents(host.proc + "/vmstat");
  for (const std::string key :
       {"nr_dirty", "nr_writeback", "nr_dirty_threshold", "nr_dirty_background_threshold"}) {
    addRequired(page, {"node_vmstat_" + key, Kind::Gauge, "Pages."}, numberAfter(text, key));
  }
}

}  // namespace goodput::agent
