#include "reaction.h"

#include <algorithm>
#include <future>

#include "fleet/cluster.h"

namespace goodput::rig {
namespace {

constexpr auto kWhole = "md9 : active raid1 sda[0] sdb[1]\n 100 blocks [2/2] [UU]\n";
constexpr auto kDegraded = "md9 : active raid1 sda[0] sdb[1](F)\n 100 blocks [2/1] [U_]\n";

bool isTainted(json::View node) {
  return std::ranges::any_of(node["spec"]["taints"].items(), [](json::View taint) {
    return taint["key"].text() == fleet::kTaintKey;
  });
}

}  // namespace

double millisecondsToTaint(kube::Client& client, const std::string& node,
                           const std::function<void()>& act) {
  using Clock = std::chrono::steady_clock;
  std::promise<void> opened;
  std::stop_source done;
  Clock::time_point tainted;
  const auto onEvent = [&](std::string_view type, json::View object) {
    if (type == "OPENED") return opened.set_value();
    if (done.stop_requested() || !isTainted(object)) return;
    tainted = Clock::now();
    done.request_stop();
  };
  // The list's version: the node's own may be too old to watch from.
  const kube::Selectors theNode{.fields = "metadata.name=" + node};
  const auto version = client.list(fleet::kNodes.path(), [](json::View) {}, theNode);
  auto watching = std::async(std::launch::async, [&] {
    client.watch(fleet::kNodes.path(), version, onEvent, theNode, {.stop = done.get_token()});
  });
  opened.get_future().wait_for(test::kPatience);

  const auto start = Clock::now();
  act();
  watching.wait();
  if (!done.stop_requested()) throw std::runtime_error(node + " was not tainted");
  return std::chrono::duration<double, std::milli>(tainted - start).count();
}

Breakable::Breakable(const std::string& endpoint)
    : host_{{"mdstat", kWhole}},
      agent_({"--proc", host_.path(), "--sys", host_.path()}, endpoint) {}

double Breakable::millisecondsToTaint(kube::Client& client, const std::string& node) {
  const double time = rig::millisecondsToTaint(client, node, [this] { setArray(kDegraded); });
  setArray(kWhole);
  const auto path = fleet::kNodes.path({}, node);
  if (!test::eventually([&] { return !isTainted(client.get(path).root()); })) {
    throw std::runtime_error(node + " was not released");
  }
  return time;
}

void Breakable::setArray(std::string_view mdstat) {
  host_.write("mdstat", mdstat);
  // No kernel wakes the agent here, so a scrape does.
  agent_.get("/metrics");
}

}  // namespace goodput::rig
