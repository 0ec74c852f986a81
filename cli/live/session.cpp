#include "cli/live/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "api/devices.h"
#include "api/fields.h"
#include "api/node.h"
#include "api/pod.h"
#include "api/policy.h"
#include "api/pool.h"
#include "api/storage/tier.h"
#include "cli/output/screen.h"
#include "kube/time.h"
#include "model/gpus/recount.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;

template <typename T>
model::List<T> decodeAll(const Objects& objects, T (*decode)(json::View)) {
  model::List<T> list;
  for (const auto& object : objects)
    list.push_back(std::make_shared<const T>(decode(object.root())));
  return list;
}

bool isHeld(const json::Document& lease) {
  // The user's clock need not agree with the operator's.
  constexpr auto skew = 2min;
  const auto spec = lease["spec"];
  const auto life = std::chrono::seconds(spec["leaseDurationSeconds"].integer()) + skew;
  return !spec["holderIdentity"].text().empty() &&
         api::decodeTime(spec["renewTime"]) > kube::wallClock() - life;
}

}  // namespace

Session::Session(const Globals& globals)
    : client_(kube::loadConfig({globals.kubeconfig, globals.context}), "kubectl-goodput"),
      ns_(globals.ns.empty() ? client_.config().defaultNamespace : globals.ns) {}

Session::~Session() {
  if (refused_.empty() || std::uncaught_exceptions() > 0) return;
  warn(fmt::format("you may not list {}, so what they would add is missing",
                   fmt::join(refused_, ", ")));
}

Objects Session::list(const kube::Resource& resource, std::string_view ns,
                      const kube::Selectors& selectors) {
  Objects objects;
  try {
    client_.list(
        resource.path(ns), [&](json::View item) { objects.emplace_back(item.dump()); }, selectors);
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound() || resource.group != api::policies.group) throw;
    throw kube::ApiError("Goodput is not installed", error.code, error.reason,
                         fmt::format("this cluster has no {}.{}", resource.plural, resource.group));
  }
  return objects;
}

std::optional<Objects> Session::tryList(const kube::Resource& resource, std::string_view ns,
                                        const kube::Selectors& selectors) {
  try {
    return list(resource, ns, selectors);
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound() && !error.isForbidden()) throw;
    if (error.isForbidden()) refused_.insert(resource.plural);
    return std::nullopt;
  }
}

std::optional<Objects> Session::tryListQuietly(const kube::Resource& resource, std::string_view ns,
                                               const kube::Selectors& selectors) {
  auto before = refused_;
  auto objects = tryList(resource, ns, selectors);
  refused_ = std::move(before);
  return objects;
}

std::optional<json::Document> Session::find(const kube::Resource& resource, std::string_view name,
                                            std::string_view ns) {
  return client_.find(resource.path(ns, name));
}

json::Document Session::get(const api::Kind& kind, std::string_view name, std::string_view ns) {
  if (auto object = find(kind, name, ns)) return *object;
  throw std::runtime_error(fmt::format("there is no {} named \"{}\"{}{}", kind.name, name,
                                       ns.empty() ? "" : " in the namespace ", ns));
}

const Session::GpuSources& Session::gpuSources() {
  if (gpuSources_) return *gpuSources_;
  const auto read = [&]<typename T>(kube::Resource resource, T (*decode)(json::View),
                                    bool namespaced = false) {
    std::optional<Objects> objects = namespaced ? tryListQuietly(resource) : tryList(resource);
    if (!objects && namespaced) objects = tryList(resource, ns_);
    for (const std::string& version : api::dra::olderVersions) {
      if (!objects) objects = tryList({resource.group, version, resource.plural});
    }
    model::List<T> all = decodeAll(objects.value_or(Objects()), decode);
    if constexpr (requires { T::meta; }) {
      std::ranges::sort(all, {},
                        [](const auto& each) { return std::tie(each->meta.ns, each->meta.name); });
    }
    return std::make_shared<const model::List<T>>(std::move(all));
  };
  return gpuSources_.emplace(
      GpuSources{{read(api::dra::slices, api::dra::decodeSlice),
                  read(api::dra::classes, api::dra::decodeClass),
                  read(api::dra::claims, api::dra::decodeClaim, true),
                  read(api::dra::templates, api::dra::decodeTemplate, true)},
                 decodeAll(tryList(api::pools).value_or(Objects()), api::decodePool)});
}

model::Cluster Session::cluster() {
  model::Cluster cluster{.policies = decodeAll(list(api::policies), api::decodePolicy),
                         .pools = decodeAll(list(api::pools), api::decodePool),
                         .tiers = decodeAll(list(api::tiers), api::decodeTier)};
  client_.list(api::nodes.path(), [&](json::View node) {
    cluster.nodes.push_back(std::make_shared<const model::Node>(api::decodeNode(node)));
  });
  const auto nodes = std::make_shared<const model::List<model::Node>>(std::move(cluster.nodes));
  cluster.nodes = *model::Recount().nodes(nodes, gpuSources().devices, cluster.pools);
  return cluster;
}

model::List<model::Pod> Session::uncountedPods(std::string_view ns, const std::string& fields) {
  model::List<model::Pod> pods;
  const auto keep = [&](json::View object) {
    auto pod = std::make_shared<const model::Pod>(api::decodePod(object));
    if (pod->phase != model::Pod::Phase::Finished) pods.push_back(std::move(pod));
  };
  client_.list(api::pods.path(ns), keep, {.fields = fields});
  return pods;
}

model::List<model::Pod> Session::pods(std::string_view ns, const std::string& fields) {
  const auto pods = std::make_shared<const model::List<model::Pod>>(uncountedPods(ns, fields));
  const auto& [devices, pools] = gpuSources();
  return *model::Recount().pods(pods, devices, pools);
}

model::Shared<model::Pod> Session::pod(std::string_view name, std::string_view ns) {
  const auto pod =
      std::make_shared<const model::Pod>(api::decodePod(get(api::pods, name, ns).root()));
  const auto& [devices, pools] = gpuSources();
  return model::Recount()
      .pods(std::make_shared<const model::List<model::Pod>>(1, pod), devices, pools)
      ->front();
}

std::optional<bool> Session::operatorRuns() {
  const auto leases = tryList({"coordination.k8s.io", "v1", "leases"}, {},
                              {.fields = "metadata.name=goodput-operator"});
  return leases ? std::optional(std::ranges::any_of(*leases, isHeld)) : std::nullopt;
}

void Session::warnIfStale() {
  if (operatorRuns().value_or(true)) return;
  warn("no operator is running, so these figures may be old; see `kubectl goodput doctor`");
}

}  // namespace goodput::cli
