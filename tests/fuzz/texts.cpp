#include <cmath>

#include "agent/sources/mdstat.h"
#include "http/target.h"
#include "json/list_splitter.h"
#include "kube/quantity.h"
#include "kube/time.h"
#include "model/labels.h"
#include "model/text.h"
#include "model/time.h"
#include "rpc/rpc.h"
#include "targets.h"
#include "telemetry/page.h"
#include "telemetry/progress.h"
#include "telemetry/scrape_rule.h"
#include "telemetry/store.h"

namespace goodput::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr auto kPage = R"(# HELP node_md_disks Number of disks.
node_md_disks{device="md0",state="active"} 3
node_md_disks_required{device="md0"} 4 1700000000000
node_hwmon_chip_names{chip="nvme_nvme0",chip_name="nvme"} 1
node_hwmon_temp_celsius{chip="nvme_nvme0",sensor="temp1"} 41.85
node_disk_read_bytes_total{device="nvme0n1"} 1.5e+09
node_cpu_seconds_total{cpu="0",mode="iowait"} 12
node_scrape_collector_success{collector="mdadm"} 1
DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-1",modelName="NVIDIA \"H100\"",pod="a",namespace="b"} 97
DCGM_FI_DEV_CLOCKS_EVENT_REASONS{gpu="0",UUID="GPU-1"} 96
goodput_agent_state_version 7
steps_total 100
)";

constexpr auto kMdstat = R"(Personalities : [raid1] [raid0]
md0 : active raid1 nvme1n1[2] nvme0n1[0] sdc[3](F) sdd[4](S)
      3750606144 blocks super 1.2 [2/1] [U_]
      [==>......]  recovery = 12.0% (450072737/3750606144) finish=275.0min speed=200000K/sec
md1 : inactive sda[0](S)
      100 blocks super external:imsm
unused devices: <none>
)";

bool page(const std::string& text) {
  telemetry::Store store(15s);
  for (const auto at : {model::Time(15s), model::Time(30s)}) {
    store.put({"node"}, telemetry::readPage(text), at, at);
  }
  for (const auto& gpu : store.sample("node").gpus) {
    require(std::abs(gpu.utilization.value_or(0) - 0.5) <= 0.5, "a utilisation is a share");
  }
  const auto tenant = telemetry::readPage(text, {.tenantPod = "ml/pod"}).sample;
  require(tenant.arrays.empty() && tenant.drives.empty() && tenant.gpus.empty(),
          "a tenant cannot speak of hardware");

  telemetry::ProgressMeter meter({.progressMetric = "steps_total"}, 15s);
  for (int i = 1; i < 7; ++i) meter.read(i % 2 == 0 ? text : kPage, model::Time(i * 15s));
  meter.sample(model::Time(90s));
  return telemetry::readPage(text).badLines == 0;
}

bool list(const std::string& text) {
  const auto split = [&](std::size_t step) {
    std::vector<std::string> parts;
    json::ListSplitter splitter(2, text.size(),
                                [&](std::string_view item) { parts.emplace_back(item); });
    for (std::size_t at = 0; at < text.size(); at += step) splitter.feed(text.substr(at, step));
    parts.push_back(splitter.envelope());
    return parts;
  };
  const auto whole = split(text.size());
  require(whole == split(3), "it does not matter where the text is cut");
  return whole.size() > 1;
}

bool quantity(const std::string& text) {
  const auto amount = kube::parseQuantity(text);
  require(std::isfinite(amount.value_or(0)), "a quantity is finite");
  return amount.has_value();
}

bool timestamp(const std::string& text) {
  const auto time = kube::parseTime(text);
  // An offset can carry a time out of the years that have four digits.
  const auto again = time ? kube::parseTime(kube::formatMicroTime(*time)) : std::nullopt;
  require(!again || again == time, "a time survives being written");
  return time.has_value();
}

bool duration(const std::string& text) {
  const auto span = model::parseDuration(text);
  if (!span) return false;
  require(*span >= 0s && model::parseDuration(model::formatDuration(*span)).has_value(),
          "a duration can be written and read again");
  return true;
}

bool selector(const std::string& text) {
  const auto parsed = model::parseSelector(text);
  if (parsed) parsed->matches({{"app", "exporter"}, {"zone", "7"}});
  return parsed.has_value();
}

bool glob(const std::string& text) {
  require(model::matchesAny({"*"}, text), "a star matches all");
  return model::matchesAny({text}, "nvme0n1");
}

bool scrapeRule(const std::string& text) {
  const auto rule = telemetry::parseScrapeRule(text);
  require(!rule || (rule->port > 0 && rule->port < 65'536), "a port is a port");
  return rule.has_value();
}

bool mdstat(const std::string& text) { return !agent::parseMdstat(text).empty(); }

bool url(const std::string& text) {
  http::Call call;
  return http::decodeTarget(text, call);
}

bool protobuf(const std::string& bytes) {
  return unlessRefused<rpc::Error>([&] { rpc::limitFields(bytes, 3, 20); });
}

}  // namespace

std::vector<Target> textTargets() {
  return {{"page", page, {kPage}},
          {"list", list, {R"({"metadata":{"continue":"x"},"items":[{"a":"}\"]"},{"b":[{}]}]})"}},
          {"quantity", quantity, {"1.5Gi", "500m", "-1e3"}},
          {"timestamp", timestamp, {"2027-01-02T15:04:05.678+01:30"}},
          {"duration", duration, {"1h30m", "0.5s", "30d"}},
          {"selector", selector, {"app=exporter,tier!=test,zone in (a,b),!legacy"}},
          {"glob", glob, {"nvme*n?"}},
          {"scrapeRule", scrapeRule, {"https://monitoring/app=exporter:9100"}},
          {"mdstat", mdstat, {kMdstat}},
          {"url", url, {"/a%20b?since=7&wait=1.5&q=x+%2B"}},
          {"protobuf", protobuf, {"\x0a\x06\x0a\x02hi\x10\x01\x10\x07"}}};
}

}  // namespace goodput::fuzz
