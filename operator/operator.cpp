#include "operator/operator.h"

#include <spdlog/spdlog.h>

#include <atomic>
#include <thread>

#include "kube/leader.h"
#include "kube/pacing.h"
#include "operator/endpoints.h"
#include "operator/extender.h"
#include "operator/leader_work.h"

namespace goodput::app {
namespace {

using namespace std::chrono_literals;

bool awaitCaches(const controllers::Caches& caches, const std::stop_token& stop) {
  for (int polls = 1; !caches.waitingFor().empty(); ++polls) {
    if (polls % 500 == 0) {
      spdlog::warn(R"(not ready waitingFor="{}" hint="{}")", caches.waitingFor(),
                   "it needs the API server, and this version's CRDs and RBAC");
    }
    if (!kube::sleepFor(20ms, stop)) return false;
  }
  return true;
}

/// Every leader then bills by one clock, which is also the one that dates nodes and pods.
bool followServerClock(kube::Client& client, const std::stop_token& stop) {
  do {
    try {
      const auto time = client.serverTime({.timeout = 4s, .stop = stop});
      const auto moved = time ? kube::followClock(*time) : 0ms;
      if (moved != 0ms) {
        spdlog::warn("this node's clock is wrong, so the API server's is used behindSeconds={}",
                     moved / 1s);
      }
      return true;
    } catch (const kube::ApiError& error) {
      spdlog::warn("cannot read the API server's clock error=\"{}\"", error.what());
    }
  } while (kube::sleepFor(1s, stop));
  return false;
}

/// What is not stored would count as unmeasured. A silent server must not hold up the hand-over.
void saveTotals(LeaderWork& work, const kube::LeaderElection& election) {
  const auto deadline = kube::Clock::now() + 15s;
  if (election.leading()) work.saveNow();
  while (election.leading() && !work.saved() && kube::Clock::now() < deadline) {
    std::this_thread::sleep_for(10ms);
  }
}

kube::ElectionOptions electionOf(const Options& options, const kube::Config& config) {
  return {.ns = options.ns.empty() ? config.defaultNamespace : options.ns,
          .name = "goodput-operator",
          .leaseDuration = std::chrono::ceil<std::chrono::seconds>(options.leaseDuration),
          .renewDeadline = options.leaseDuration * 2 / 3,
          .retryPeriod = options.leaseDuration * 2 / 15};
}

/// Null where there is none.
std::unique_ptr<kube::Client> managementClusterOf(const Options& options) {
  if (options.managementKubeconfig.empty()) return nullptr;
  return std::make_unique<kube::Client>(kube::loadConfig({options.managementKubeconfig}),
                                        "goodput-operator/" GOODPUT_VERSION);
}

void lead(kube::Client& client, kube::Client* management, controllers::Caches& caches,
          const controllers::Collector& collector, controllers::Results& results,
          const Options& options, const kube::LeaderElection& election,
          const std::stop_token& stop) {
  const model::Duration interval = options.telemetry.interval;
  kube::EventRecorder events(client, "goodput");
  controllers::Permissions permissions(client, interval * 4);
  const providers::Settings providers{management, options.externalGrpcTls,
                                      !options.expander.listen.empty(),
                                      [&election] { return election.leading(); }};
  const controllers::Context context{
      client,           events,           caches,    permissions,
      interval,         options.taintKey, providers, options.jobNamespace,
      options.priceUrls};
  LeaderWork work(context, collector, results);
  while (kube::sleepFor(1h, stop)) {
  }
  saveTotals(work, election);
  // Controllers may be waiting for a silent server.
  client.abort();
  if (management) management->abort();
}

}  // namespace

bool runExtender(kube::Client& client, const Options& options, const std::stop_token& stop) {
  const Extender extender(client, options.extenderListen);
  while (kube::sleepFor(1h, stop)) {
  }
  return true;
}

// Starts in a fixed order, and stops in the reverse: probes, caches, telemetry, the leader's work.
bool runOperator(kube::Client& client, const Options& options, std::stop_source stop) {
  const kube::ElectionOptions lease = electionOf(options, client.config());
  if (options.jobNamespace == lease.ns) {
    throw std::invalid_argument("--job-namespace must not be the operator's own, " + lease.ns +
                                ": a Job there could take on its rights");
  }
  const auto management = managementClusterOf(options);
  controllers::Results results;
  Endpoints endpoints(options.listen, results);
  controllers::Caches caches(client, options.schedulerName);
  std::optional<AdmissionWebhook> webhook;
  if (!options.admission.listen.empty()) webhook.emplace(options.admission, caches);
  if (!awaitCaches(caches, stop.get_token())) return true;
  if (!followServerClock(client, stop.get_token())) return true;

  const controllers::Collector collector(client, caches, options.telemetry);
  std::optional<controllers::Expander> expander;
  if (!options.expander.listen.empty()) expander.emplace(client, caches, options.expander);
  const auto readiness = endpoints.declareReady(collector);
  spdlog::info("ready nodes={} pods={}", caches.nodes.list()->size(), caches.pods.list()->size());
  if (options.telemetry.scrapes.empty() && !options.telemetry.prometheus) {
    spdlog::warn("no telemetry source hint=\"give --scrape or --prometheus-url\"");
  }

  std::atomic<bool> lost = false;
  kube::LeaderElection election(client, lease, [&] {
    lost = true;
    stop.request_stop();
  });
  client.guardWrites([&election] { return election.leading(); });
  if (management) management->guardWrites([&election] { return election.leading(); });
  if (election.acquire(stop.get_token())) {
    lead(client, management.get(), caches, collector, results, options, election, stop.get_token());
    if (election.leading()) controllers::giveBackNodePools(client);
  }
  return !lost;
}

}  // namespace goodput::app
