#include "agent/sources/network.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "agent/text.h"

namespace goodput::agent {
namespace {

constexpr Metric receivedMetric{"node_network_receive_bytes_total", Kind::Counter,
                                "Bytes received."};
constexpr Metric transmitWaitMetric{"node_infiniband_port_transmit_wait_total", Kind::Counter,
                                    "Ticks in which the port had data and could send none."};
constexpr Metric adapterMetric{"node_infiniband_info", Kind::Gauge, "The adapter's model."};
constexpr Metric portStateMetric{"node_infiniband_state_id", Kind::State,
                                 "1 is down, and 4 active."};
constexpr Metric portPhysicalMetric{"node_infiniband_physical_state_id", Kind::Gauge,
                                    "3 is disabled, and 5 up."};
constexpr Metric portRateMetric{"node_infiniband_rate_bytes_per_second", Kind::Gauge,
                                "The link's signalling rate."};
constexpr Metric portDownedMetric{"node_infiniband_link_downed_total", Kind::Counter,
                                  "Times that the link went down."};
constexpr Metric symbolErrorsMetric{"node_infiniband_symbol_error_total", Kind::Counter,
                                    "Errors on the link's lanes."};

/// The ethtool requests for one NIC.
class Nic {
 public:
  Nic(const Descriptor& socket, std::string name) : socket_(socket), name_(std::move(name)) {}

  void report(Page& page) const {
    ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
    // It is in another network namespace, or its driver counts nothing.
    if (!ask(&driver) || driver.n_stats == 0) return;

    // The kernel writes as many as there are by now, whatever room it is told of.
    const std::size_t room = 2 * driver.n_stats + 1024;
    std::vector<char> nameBytes(sizeof(ethtool_gstrings) + room * ETH_GSTRING_LEN);
    std::vector<char> valueBytes(sizeof(ethtool_stats) + room * sizeof(__u64));
    auto* names = reinterpret_cast<ethtool_gstrings*>(nameBytes.data());
    auto* values = reinterpret_cast<ethtool_stats*>(valueBytes.data());
    names->cmd = ETHTOOL_GSTRINGS;
    names->string_set = ETH_SS_STATS;
    values->cmd = ETHTOOL_GSTATS;
    if (!ask(names) || !ask(values) || names->len != values->n_stats) {
      return page.fail("cannot read the statistics of " + name_);
    }
    for (std::size_t i = 0; i < names->len; ++i) {
      const auto* name = reinterpret_cast<const char*>(names->data) + i * ETH_GSTRING_LEN;
      reportNicStatistic(name_, {name, strnlen(name, ETH_GSTRING_LEN)},
                         static_cast<double>(values->data[i]), page);
    }
  }

 private:
  bool ask(void* command) const {
    ifreq request{};
    name_.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = static_cast<char*>(command);
    return ioctl(socket_.get(), SIOCETHTOOL, &request) == 0;
  }

  const Descriptor& socket_;
  std::string name_;
};

}  // namespace

void readNetdev(const Host& host, Page& page) {
  const auto text = hostView(host, "net/dev");
  for (const auto line : lines(text)) {
    const auto colon = line.rfind(':');
    if (colon == std::string_view::npos) continue;
    page.add(receivedMetric, {{"device", trimmed(line.substr(0, colon))}},
             numberAt(words(line.substr(colon + 1)), 0));
  }
}

void readTcp(const Host& host, Page& page) {
  const auto text = hostView(host, "net/snmp");
  std::vector<Words> rows;
  for (const auto line : lines(text)) {
    if (line.starts_with("Tcp:")) rows.push_back(words(line));
  }
  if (rows.size() != 2) return page.fail("found no Tcp table in net/snmp");
  for (const std::string name : {"OutSegs", "RetransSegs"}) {
    const auto column = std::ranges::find(rows[0], name) - rows[0].begin();
    page.add({"node_netstat_Tcp_" + name, Kind::Counter, "Segments."}, {},
             numberAt(rows[1], column));
  }
}

void readInfiniband(const Host& host, Page& page) {
  const auto folder = host.sys + "/class/infiniband/";
  for (const auto& device : entries(folder)) {
    const auto ports = folder + device + "/ports/";
    page.add(adapterMetric,
             {{"device", device}, {"board_id", attribute(folder + device + "/board_id")}}, 1);
    for (const auto& port : entries(ports)) {
      // As in "4: ACTIVE" and "400 Gb/sec (4X NDR)".
      const auto add = [&](const Metric& metric, const char* file, double factor = 1) {
        const std::string text = attribute(ports + port + file);
        page.add(metric, {{"device", device}, {"port", port}},
                 times(numberAt(split(text, ": "), 0), factor));
      };
      add(portStateMetric, "/state");
      add(portPhysicalMetric, "/phys_state");
      add(portRateMetric, "/rate", 1e9 / 8);
      add(portDownedMetric, "/counters/link_downed");
      add(symbolErrorsMetric, "/counters/symbol_error");
      add(transmitWaitMetric, "/counters/port_xmit_wait");
    }
  }
}

void reportNicStatistic(std::string_view device, std::string_view name, double value, Page& page) {
  if (!contains(name, "pause") && !contains(name, "pfc")) return;
  std::string plain(name);
  for (auto& c : plain) c = std::isalnum(c) ? static_cast<char>(std::tolower(c)) : '_';
  std::string metric = "node_ethtool";
  for (const auto part : split(plain, "_")) {
    metric.append("_").append(part == "rx" ? "received" : part == "tx" ? "transmitted" : part);
  }
  page.add({metric, Kind::Counter, "As the NIC's driver counts it."}, {{"device", device}}, value);
}

void readPauseCounters(const Host& host, Page& page) {
  const Descriptor control(socket(AF_INET, SOCK_DGRAM, 0));
  if (!control.valid()) throwErrno("a socket for ethtool");
  const auto folder = host.sys + "/class/net/";
  for (const auto& name : entries(folder)) {
    const bool physical = access((folder + name + "/device").c_str(), F_OK) == 0;
    if (physical) Nic(control, name).report(page);
  }
}

}  // namespace goodput::agent
