#include "api/queues/provisioning.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/conditions.h"
#include "api/fields.h"
#include "api/pod.h"
#include "api/workload.h"

namespace goodput::api::provisioning {
namespace {

using model::scaling::AnswerRequest;
using model::scaling::CapacityRequest;

/// By this we know our own requests again.
constexpr auto acceptance = "Goodput serves this request.";

void readConditions(CapacityRequest& request, json::View conditions) {
  using State = CapacityRequest::State;
  bool ours = false;
  for (const auto each : conditions.items()) {
    const auto type = each["type"].text();
    if (each["status"].text() != "True") continue;
    ours |= type == "Accepted" && each["message"].text() == acceptance;
    request.state = std::max(request.state, type == "Accepted"      ? State::Accepted
                                            : type == "Provisioned" ? State::Provisioned
                                                                    : State::Closed);
    if (type == "Provisioned")
      request.provisionedAt = decodeTime(each["lastTransitionTime"]).value_or(request.meta.created);
  }
  if (request.state != State::New && !ours) request.state = State::Closed;
}

// The reasons are Cluster Autoscaler's, which its users' programs may look for.
std::vector<Condition> conditionsFor(const AnswerRequest& answer, const std::string& why) {
  const Condition accepted{"Accepted", true, "Accepted", acceptance};
  switch (answer.answer) {
    using enum AnswerRequest::Answer;
    case Waiting: return {accepted, {"Provisioned", false, "CapacityIsNotFound", why}};
    case Provisioned:
      return {accepted,
              {"Provisioned", true, answer.scalesUp ? "CapacityIsProvisioned" : "CapacityIsFound",
               "Ready nodes have room for all its pods, which is kept for " +
                   model::formatDuration(model::scaling::bookedFor) + '.'}};
    case NoCapacity: return {accepted, {"Failed", true, "CapacityIsNotFound", why}};
    case BookingExpired:
      return {{"BookingExpired", true, "CapacityReservationTimeExpired",
               "Its room is no longer kept."}};
    case Expired: break;
  }
  return {{"Failed", true, "Expired", "No room was found for it in seven days."}};
}

}  // namespace

Request decodeRequest(json::View object) {
  const auto spec = object["spec"];
  const auto className = spec["provisioningClassName"].text();
  const Controller owner = controllerOf(object["metadata"]);
  Request decoded{{.meta = decodeMeta(object),
                   .scalesUp = className == "best-effort-atomic-scale-up.autoscaling.x-k8s.io",
                   .workload = owner.kind == "Workload" ? owner.name : ""}};
  CapacityRequest& request = decoded.request;
  const bool checks = className == "check-capacity.autoscaling.x-k8s.io";
  request.noRetry = checks && spec["parameters"]["noRetry"].text() == "true";
  readConditions(request, object["status"]["conditions"]);
  // That parameter names one instance of Cluster Autoscaler.
  if ((!checks && !request.scalesUp) || spec["parameters"]["processorInstance"])
    request.state = CapacityRequest::State::Closed;
  if (request.state == CapacityRequest::State::Closed) return decoded;

  double pods = 0;
  for (const auto set : spec["podSets"].items()) {
    const double count = set["count"].number().value_or(0);
    if (count < 1 || (pods += count) > model::scaling::mostQueuedPods) {
      request.problem = fmt::format("its pod sets must have from 1 to {} pods in all",
                                    model::scaling::mostQueuedPods);
      return decoded;
    }
    decoded.podSets.emplace_back(set["podTemplateRef"]["name"].string(), static_cast<int>(count));
  }
  decoded.resourceVersion = object["metadata"]["resourceVersion"].string();
  decoded.conditions = object["status"]["conditions"].dump();
  return decoded;
}

model::Pod decodePodTemplate(json::View object) {
  const model::Meta meta = decodeMeta(object);
  return decodeStandIn(object["template"], {podTemplates.name, meta.ns, meta.name}, meta.created);
}

CapacityRequest withTemplates(
    const Request& request,
    const std::function<model::Shared<model::Pod>(const std::string&)>& find) {
  CapacityRequest whole = request.request;
  const model::Meta& meta = whole.meta;
  for (const auto& [name, count] : request.podSets) {
    const auto found = find(name);
    if (!found) whole.problem = "its namespace has no PodTemplate named " + name;
    if (!whole.problem.empty()) break;
    model::Pod pod = *found;
    pod.meta.created = meta.created;
    pod.workload = model::Workload{requests.name, meta.ns, meta.name, meta.uid};
    whole.templates.sets.push_back({std::make_shared<const model::Pod>(std::move(pod)), count});
  }
  if (!whole.problem.empty()) whole.templates = {};
  return whole;
}

Json answerPatch(const Request& request, const AnswerRequest& answer, std::string_view why,
                 model::Time now) {
  Json stored = Json::parse(request.conditions.empty() ? "null" : request.conditions);
  if (!stored.is_array()) stored = Json::array();
  Json wanted;
  addConditions(wanted, conditionsFor(answer, std::string(why)), request.request.meta.generation,
                {{"conditions", stored}}, now);

  Json all = stored;
  for (const Json& condition : wanted["conditions"]) {
    const auto same = std::find_if(all.begin(), all.end(), [&](const Json& each) {
      return each.at("type") == condition.at("type");
    });
    (same == all.end() ? all.emplace_back() : *same) = condition;
  }
  if (all == stored) return {};
  return {{"metadata", {{"resourceVersion", request.resourceVersion}}},
          {"status", {{"conditions", all}}}};
}

}  // namespace goodput::api::provisioning
