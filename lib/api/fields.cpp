#include "api/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/spelling.h"
#include "base/text.h"
#include "kube/quantity.h"
#include "kube/time.h"
#include "model/names.h"

namespace goodput::api {
namespace {

constexpr auto readAnnotations = words(
    "goodput.dev/", "cluster-autoscaler.kubernetes.io/", "karpenter.sh/", "cluster.x-k8s.io/",
    "kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/pod-group-total-count",
    "kueue.x-k8s.io/pod-group-fast-admission", "scheduling.k8s.io/group-name",
    "leaderworkerset.sigs.k8s.io/size", "kubernetes.io/config.mirror", model::names::kueueWorkload,
    model::names::consumedRequest, model::names::consumedRequestOfOld);

const char* patternOf(DurationForm form) {
  switch (form) {
    case DurationForm::Go: return "^[-+]?(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$";
    case DurationForm::Plain: return "^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$";
    case DurationForm::Coarse: break;
  }
  return "^([0-9]*[.]?[0-9]+(s|m|h))+$";
}

}  // namespace

model::Meta decodeMeta(json::View object) {
  const auto meta = object["metadata"];
  return {.name = meta["name"].string(),
          .ns = meta["namespace"].string(),
          .uid = meta["uid"].string(),
          .created = decodeTime(meta["creationTimestamp"]).value_or(model::Time{}),
          .generation = meta["generation"].integer()};
}

model::Labels decodeLabels(json::View map) {
  std::vector<model::Labels::Pair> pairs;
  for (const auto& [key, value] : map.fields()) pairs.emplace_back(key, value.text());
  return model::Labels(std::move(pairs));
}

model::Labels decodeAnnotations(json::View map) {
  std::vector<model::Labels::Pair> pairs;
  for (const auto& field : map.fields()) {
    const auto isPrefix = [&](std::string_view prefix) { return field.first.starts_with(prefix); };
    if (std::ranges::any_of(readAnnotations, isPrefix)) {
      pairs.emplace_back(field.first, field.second.text().substr(0, 1024));
    }
  }
  return model::Labels(std::move(pairs));
}

std::vector<model::Requirement> decodeRequirements(json::View list) {
  using Operator = model::Requirement::Operator;
  std::vector<model::Requirement> requirements;
  for (const auto each : list.items()) {
    // "In" with no values matches nothing, which is the safe reading of an unknown operator.
    const auto op = parseEnum<Operator>(each["operator"].text());
    requirements.push_back({each["key"].string(), op.value_or(Operator::In),
                            op ? each["values"].strings() : std::vector<std::string>{}});
  }
  return requirements;
}

model::Selector decodeSelector(json::View selector) {
  model::Selector decoded{decodeRequirements(selector["matchExpressions"])};
  for (const auto& [key, value] : selector["matchLabels"].fields()) {
    decoded.requirements.push_back(
        {std::string(key), model::Requirement::Operator::In, {value.string()}});
  }
  return decoded;
}

model::Resources decodeResources(json::View map) {
  model::Resources resources;
  for (const auto& [name, value] : map.fields()) {
    const auto amount = value.number() ? value.number() : kube::parseQuantity(value.text());
    resources.add(name, amount.value_or(0));
  }
  return resources;
}

std::optional<model::Time> decodeTime(json::View time) { return kube::parseTime(time.text()); }

void Problems::add(std::string_view field, std::string_view what) {
  each_.push_back({std::string(field), std::string(what)});
}

std::optional<model::Duration> Problems::duration(json::View value, std::string_view field,
                                                  DurationForm form) {
  if (!value) return std::nullopt;
  if (!base::matchesPattern(patternOf(form), value.string())) {
    add(field, "must be a duration such as 90s or 1h30m");
    return std::nullopt;
  }
  const auto duration = model::parseDuration(value.text());
  if (!duration) {
    add(field, value.dump() + " is not a duration of at most 100 years, such as 90s or 1h30m");
  }
  return duration;
}

model::Selector Problems::selector(json::View value, std::string_view field) {
  for (int i = 0; const auto each : value["matchExpressions"].items()) {
    const auto op = each["operator"].text();
    if ((op == "In" || op == "NotIn") == each["values"].items().empty()) {
      add(fmt::format("{}.matchExpressions[{}]", field, i),
          "In and NotIn need values; Exists and DoesNotExist take none");
    }
    ++i;
  }
  return decodeSelector(value);
}

model::Selector Problems::nodeSelector(json::View spec) {
  auto nodes = selector(spec["nodeSelector"], "spec.nodeSelector");
  if (nodes.requirements.empty()) {
    add("spec.nodeSelector", "must not be empty, as that would select every node");
  }
  return nodes;
}

std::string Problems::text() const {
  std::string text;
  for (const auto& [field, what] : each_) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", field, what);
  }
  return text;
}

}  // namespace goodput::api
