#include "operator/extender.h"

#include "api/extender.h"
#include "api/kinds.h"
#include "api/node.h"
#include "api/placement.h"
#include "api/pod.h"
#include "api/pool.h"
#include "controllers/clock.h"
#include "operator/json_call.h"

namespace goodput::app {
namespace {

/// A pod of up to 3 MiB, and the names of 15,000 nodes.
constexpr std::size_t maxRequestBytes = std::size_t{8} << 20;

}  // namespace

Extender::Extender(kube::Client& client, const std::string& listen)
    : devices_(client, {}),
      pools_(client, api::pools, {.optional = true}, api::decodePool),
      nodes_(client, api::nodes, {}, api::decodeNode),
      pods_(client, api::pods, {.fieldSelector = api::unfinishedPods}, api::decodePod),
      capacities_(client, api::nodeReports, {}, api::decodeCapacity),
      appetites_(client, api::tiers, {}, api::decodeAppetites),
      server_(
          {.listen = listen, .maxBodyBytes = maxRequestBytes},
          [this](const http::Call& call, const http::Respond& respond) { respond(answer(call)); }) {
}

http::Answer Extender::answer(const http::Call& call) {
  if (call.path == "/healthz") return {.body = "ok\n"};
  if (!nodes_.synced() || !pods_.synced() || !capacities_.synced() || !appetites_.synced() ||
      !devices_.synced() || !pools_.synced()) {
    return {.status = 503, .body = "the caches are not synced\n"};
  }
  if (call.path == "/readyz") return {.body = "ok\n"};
  const bool filter = call.path == "/filter";
  if (call.method != "POST" || (!filter && call.path != "/prioritize")) {
    return {.status = 404, .body = "try POST /filter or POST /prioritize\n"};
  }
  return withJsonBody(call, [&](json::View request) -> http::Answer {
    if (!request["Pod"] || !request["NodeNames"]) {
      return {.status = 400, .body = "Pod and NodeNames are needed: set nodeCacheCapable: true\n"};
    }
    refresh();
    const auto nodes = api::decodeCandidates(request);
    const auto pod = std::make_shared<const model::Pod>(api::decodePod(request["Pod"]));
    const auto fits = placer_.place(*model::recounted(pod, devices_.devices(), *pools_.list()),
                                    nodes, controllers::now());
    return jsonAnswer(filter ? api::encodeFiltered(nodes, fits)
                             : api::encodePriorities(nodes, fits));
  });
}

// Every binding changes the pods, and bookings make up for a stale survey. So in a burst on a large
// cluster, surveys get a tenth of the time at most.
void Extender::refresh() {
  const auto start = std::chrono::steady_clock::now();
  if (start < nextSurvey_) return;
  const model::Devices devices = devices_.devices();
  const auto pools = pools_.list();
  const auto nodes = recount_.nodes(nodes_.list(), devices, *pools);
  const auto pods = recount_.pods(pods_.list(), devices, *pools);
  const auto capacities = capacities_.list();
  const auto tiers = appetites_.list();
  const decltype(surveyed_) lists{nodes, pods, capacities, tiers};
  if (std::exchange(surveyed_, lists) == lists) return;

  model::placement::Survey survey{*nodes, *pods, *capacities};
  for (const auto& tier : *tiers) {
    for (const auto& [image, mbps] : *tier) {
      survey.appetites[image] = std::max(survey.appetites[image], mbps);
    }
  }
  placer_.update(std::move(survey));
  nextSurvey_ = start + 10 * (std::chrono::steady_clock::now() - start);
}

}  // namespace goodput::app
