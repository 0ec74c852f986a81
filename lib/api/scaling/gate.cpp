#include "api/scaling/gate.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "api/pod.h"
#include "api/queues/kueue.h"
#include "model/names.h"
#include "model/pods.h"

namespace goodput::api {

namespace {

Json gatePodPatch(json::View object, const MayWantGpus& mayWantGpus) {
  const auto pod = std::make_shared<const model::Pod>(decodePod(object));
  if (model::atOurGate(*pod) || !mayWantGpus(pod)) return {};
  const Json gate{{"name", model::names::admissionGate}};
  return Json::array(
      {{{"op", "add"},
        {"path", pod->gates.empty() ? "/spec/schedulingGates" : "/spec/schedulingGates/-"},
        {"value", pod->gates.empty() ? Json::array({gate}) : gate}}});
}

}  // namespace

std::string answerAdmissionReview(json::View review, bool gates, const MayWantGpus& mayWantGpus) {
  const auto request = review["request"];
  const auto object = request["object"];
  Json response{{"uid", request["uid"].text()}, {"allowed", true}};
  if (gates && request["operation"].text() == "CREATE") {
    const bool isPod = request["kind"]["kind"].text("Pod") == "Pod";
    const Json patch = isPod ? gatePodPatch(object, mayWantGpus) : kueue::addGatePatch(object);
    if (!patch.is_null()) {
      response["patchType"] = "JSONPatch";
      response["patch"] = absl::Base64Escape(patch.dump());
    }
  }
  return Json{
      {"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"response", response}}
      .dump();
}

Json liftGatePatch(const model::scaling::LiftGate& lift) {
  const Json gate{{"name", model::names::admissionGate}, {"$patch", "delete"}};
  Json patch{{"metadata", {{"uid", lift.pod->meta.uid}}},
             {"spec", {{"schedulingGates", Json::array({gate})}}}};
  for (const auto& [key, value] : lift.confinedTo.pairs()) {
    patch["spec"]["nodeSelector"][key] = value;
  }
  return patch;
}

Json avoidNodesPatch(json::View pod, const std::vector<std::string>& nodes) {
  constexpr auto required = "requiredDuringSchedulingIgnoredDuringExecution";
  const auto own = pod["spec"]["affinity"]["nodeAffinity"][required]["nodeSelectorTerms"];
  Json terms = own ? Json::parse(own.dump()) : Json::array({Json::object()});
  // A node must match only one of the terms, and a field's requirement takes only one value.
  for (Json& term : terms) {
    for (const std::string& node : nodes) {
      term["matchFields"].push_back(
          {{"key", "metadata.name"}, {"operator", "NotIn"}, {"values", Json::array({node})}});
    }
  }
  Json patch;
  patch["spec"]["affinity"]["nodeAffinity"][required]["nodeSelectorTerms"] = std::move(terms);
  return patch;
}

Json preferNodesPatch(json::View pod, const std::vector<std::string>& labels) {
  constexpr auto preferred = "preferredDuringSchedulingIgnoredDuringExecution";
  const auto own = pod["spec"]["affinity"]["nodeAffinity"][preferred];
  Json terms = own ? Json::parse(own.dump()) : Json::array();
  for (const std::string& label : labels) {
    const Json exists{{"key", label}, {"operator", "Exists"}};
    terms.push_back(
        {{"weight", 100}, {"preference", {{"matchExpressions", Json::array({exists})}}}});
  }
  Json patch;
  patch["spec"]["affinity"]["nodeAffinity"][preferred] = std::move(terms);
  return patch;
}

Json evictionOf(const model::Pod& pod) {
  return {{"apiVersion", "policy/v1"},
          {"kind", "Eviction"},
          {"metadata", {{"name", pod.meta.name}, {"namespace", pod.meta.ns}}},
          {"deleteOptions", {{"preconditions", {{"uid", pod.meta.uid}}}}}};
}

}  // namespace goodput::api
