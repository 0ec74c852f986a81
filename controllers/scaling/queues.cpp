#include "controllers/scaling/queues.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "kube/time.h"
#include "model/gpus/recount.h"
#include "model/names.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;
using namespace model::scaling;
namespace kueue = api::kueue;
namespace provisioning = api::provisioning;

/// A request and its templates are made one after the other.
constexpr model::Duration templatesComeWithin = 5s;

/// Counts the stand-ins' GPUs as those of real pods are counted, and leaves out those with none.
/// Returns nothing where that changes nothing.
std::optional<PodTemplates> completed(const PodTemplates& templates, const model::Devices& devices,
                                      const model::List<model::Pool>& pools,
                                      const std::vector<model::Toleration>& tolerations) {
  PodTemplates counted;
  bool changed = false;
  for (PodTemplates::Set set : templates.sets) {
    const auto original = set.pod;
    set.pod = model::recounted(set.pod, devices, pools);
    if (!tolerations.empty()) {
      model::Pod pod = *set.pod;
      model::Constraints constraints = pod.constraints();
      constraints.tolerations.insert(constraints.tolerations.end(), tolerations.begin(),
                                     tolerations.end());
      pod.constrained = model::intern(std::move(constraints));
      set.pod = std::make_shared<const model::Pod>(std::move(pod));
    }
    const bool wantsGpus = set.pod->requests.gpus() > 0;
    changed |= set.pod != original || !wantsGpus;
    if (wantsGpus) counted.sets.push_back(std::move(set));
  }
  return changed ? std::optional(std::move(counted)) : std::nullopt;
}

}  // namespace

Queues::Quotas::Quotas(kube::Client& client, const std::function<void()>& onChange)
    : clusterQueues(client, kueue::clusterQueues, {.optional = true}, kueue::decodeQuotaHolder,
                    onChange),
      cohorts(client, kueue::cohorts, {.optional = true}, kueue::decodeQuotaHolder, onChange),
      localQueues(client, kueue::localQueues, {.optional = true}, kueue::decodeLocalQueue,
                  onChange),
      flavors(client, kueue::flavors, {.optional = true}, kueue::decodeFlavor, onChange) {}

Queues::Queues(const Context& context, std::function<void()> onChange)
    : context_(context),
      onChange_(std::move(onChange)),
      workloads_(context.client, kueue::workloads,
                 {.optional = true, .olderVersions = kueue::olderVersions}, kueue::decodeWorkload,
                 onChange_) {}

bool Queues::sync() {
  if (!workloads_.synced()) return false;
  const auto watchClaimsOf = [&](const model::Pod& pod) {
    if (!pod.constraints().deviceClaims.empty()) context_.caches.devices.watchClaims();
  };
  for (const auto workloads = workloads_.list(); const auto& workload : *workloads) {
    if (workload->gated && !quotas_) quotas_.emplace(context_.client, onChange_);
    for (const auto& set : workload->templates.sets) watchClaimsOf(*set.pod);
  }

  if (context_.caches.autoscalers.list()->empty()) {
    requests_.reset();
    templates_.reset();
  } else if (!requests_) {
    requests_.emplace(
        context_.client, provisioning::requests,
        kube::InformerOptions{.optional = true, .olderVersions = provisioning::olderVersions},
        provisioning::decodeRequest, onChange_);
  }
  if (requests_ && !requests_->synced()) return false;
  if (requests_ && !templates_ && !requests_->list()->empty()) {
    templates_.emplace(context_.client, provisioning::podTemplates,
                       kube::InformerOptions{.optional = true}, provisioning::decodePodTemplate,
                       onChange_);
  }
  if (templates_ && !templates_->synced()) return false;
  if (templates_) {
    for (const auto templates = templates_->list(); const auto& pod : *templates)
      watchClaimsOf(*pod);
  }
  return context_.caches.devices.synced() &&
         (!quotas_ || (quotas_->clusterQueues.synced() && quotas_->cohorts.synced() &&
                       quotas_->localQueues.synced() && quotas_->flavors.synced()));
}

void Queues::addTo(Snapshot& snapshot, model::Time now) {
  warnedBefore_ = std::exchange(warned_, {});
  addQuotas(snapshot.queues);
  addWorkloads(snapshot);
  addRequests(snapshot, now);
}

void Queues::addQuotas(model::scaling::Queues& queues) const {
  if (!quotas_) return;
  queues.clusterQueues = *quotas_->clusterQueues.list();
  queues.cohorts = *quotas_->cohorts.list();
  for (const auto all = quotas_->localQueues.list(); const auto& each : *all)
    queues.localQueues[each->key] = each->clusterQueue;
  for (const auto all = quotas_->flavors.list(); const auto& each : *all)
    queues.flavors[each->name] = each->nodeLabels;
}

void Queues::addWorkloads(Snapshot& snapshot) {
  // No flavor is chosen yet, so a pod may come to have the tolerations of any.
  std::vector<model::Toleration> tolerations;
  if (quotas_) {
    for (const auto all = quotas_->flavors.list(); const auto& each : *all) {
      std::ranges::copy(each->tolerations, std::back_inserter(tolerations));
    }
  }
  const model::Devices devices = context_.caches.devices.devices();
  for (const auto all = workloads_.list(); model::Shared<Workload> workload : *all) {
    // One that came after sync() waits for the next plan, which will know the quotas.
    if (workload->meta.name.empty() || (workload->gated && !quotas_)) continue;
    if (!workload->problem.empty()) {
      warn(kueue::workloads, workload->meta, "MalformedWorkload",
           fmt::format("Goodput does not hold it, because {}.", workload->problem));
    }
    if (auto templates =
            completed(workload->templates, devices, snapshot.fleet.cluster.pools, tolerations)) {
      Workload copy = *workload;
      copy.templates = std::move(*templates);
      workload = std::make_shared<const Workload>(std::move(copy));
    }
    snapshot.queues.workloads.push_back(std::move(workload));
  }
}

void Queues::addRequests(Snapshot& snapshot, model::Time now) {
  if (!templates_) return;
  const model::Devices devices = context_.caches.devices.devices();
  for (const auto all = requests_->list(); const auto& each : *all) {
    const model::Meta& meta = each->request.meta;
    CapacityRequest request = provisioning::withTemplates(
        *each, [&](const std::string& name) { return templates_->find(meta.ns, name); });
    if (!request.problem.empty() && now > meta.created + templatesComeWithin) {
      warn(provisioning::requests, meta, "MalformedRequest",
           fmt::format("Goodput does not serve it, because {}.", request.problem));
    }
    request.templates = completed(request.templates, devices, snapshot.fleet.cluster.pools, {})
                            .value_or(request.templates);
    snapshot.capacityRequests.push_back(
        std::make_shared<const CapacityRequest>(std::move(request)));
  }
}

void Queues::warn(const api::Kind& kind, const model::Meta& meta, std::string reason,
                  std::string message) {
  if (warnedBefore_.contains(*warned_.insert(meta.uid + reason).first)) return;
  context_.events.record(
      {kind.referTo(meta), kube::EventType::Warning, std::move(reason), std::move(message)});
}

void Queues::liftGate(const kube::Resource& resource, const model::Meta& object) {
  const std::string path = resource.path(object.ns, object.name);
  const json::Document stored = context_.client.get(path);
  const Json patch = kueue::liftGatePatch(stored.root());
  if (patch.is_null() || stored["metadata"]["uid"].text() != object.uid) return;
  context_.client.patch(path, kube::PatchType::Merge, patch);
}

// The mark comes first, so that a plan that sees the Workload before Kueue has followed its job
// counts it as passed.
void Queues::carryOut(const LetThrough& action, model::Time now) {
  const auto& [workload, owner, approved] = action;
  const kube::Resource resource = workloads_.resource();
  try {
    if (approved) {
      Json mark;
      mark["metadata"]["uid"] = workload.uid;
      mark["metadata"]["annotations"][model::names::letThrough] = kube::formatTime(now);
      workloads_.accept(
          context_.client
              .patch(resource.path(workload.ns, workload.name), kube::PatchType::Merge, mark)
              .root());
    }
    // Kueue copies a job's gates to its Workload.
    if (owner.kind.empty()) return liftGate(resource, workload);
    liftGate(kueue::resourceOf(owner), {owner.name, workload.ns, owner.uid});
  } catch (const kube::ApiError& error) {
    if (!error.isForbidden()) throw;
    warn(kueue::workloads, workload, "CannotAdmit",
         fmt::format("Goodput may not lift its gate. Set admission.enabled=true, or take {} from "
                     "the annotation {} of its job.",
                     model::names::admissionGate, model::names::gatedBy));
  }
}

void Queues::carryOut(const AnswerRequest& action, std::string_view why, model::Time now) {
  const model::Meta& meta = action.request;
  const auto stored = requests_ ? requests_->find(meta.ns, meta.name) : nullptr;
  if (!stored || stored->request.meta.uid != meta.uid || stored->resourceVersion.empty()) return;
  const Json patch = provisioning::answerPatch(*stored, action, why, now);
  if (patch.is_null()) return;
  requests_->accept(context_.client
                        .patch(requests_->resource().path(meta.ns, meta.name, "status"),
                               kube::PatchType::Merge, patch)
                        .root());
}

}  // namespace goodput::controllers
