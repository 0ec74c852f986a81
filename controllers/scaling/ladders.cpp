#include "controllers/scaling/ladders.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/storage/claims.h"
#include "model/text.h"

namespace goodput::controllers {
namespace {

using model::Ladder;
using model::scaling::LadderReading;
using Fault = LadderReading::Fault;

std::string pathOfClaim(const Ladder& ladder) {
  return api::claims.path(ladder.target.ns, ladder.target.name);
}

/// Absent where the cluster has no such API.
std::optional<json::Document> listClasses(kube::Client& client) {
  for (const char* version : {"v1", "v1beta1"}) {
    const kube::Resource classes{"storage.k8s.io", version, "volumeattributesclasses"};
    if (auto list = client.find(classes.path())) return list;
  }
  return std::nullopt;
}

}  // namespace

LadderReading Ladders::read(const Ladder& ladder) {
  try {
    if (ladder.kind == Ladder::Kind::VolumeAttributes) return readClaim(ladder);
    const Scale scale = scaleOf(ladder);
    return {.asked = std::to_string(scale.replicas), .current = std::to_string(scale.present)};
  } catch (const BadTarget& bad) {
    return {.fault = bad.reason == "TargetNotFound"     ? Fault::TargetNotFound
                     : bad.reason == "TargetUnreadable" ? Fault::Unreadable
                                                        : Fault::ApiMissing,
            .detail = bad.what()};
  } catch (const kube::ApiError& error) {
    return {.fault = Fault::Unreadable, .detail = error.what()};
  } catch (const std::invalid_argument&) {
    return {Fault::TargetNotFound};
  }
}

LadderReading Ladders::readClaim(const Ladder& ladder) {
  const auto classes = listClasses(context_.client);
  if (!classes) {
    return {.fault = Fault::ApiMissing,
            .detail =
                "The cluster has no VolumeAttributesClass API. It is on by default from "
                "Kubernetes 1.34, and behind a feature gate from 1.31."};
  }
  const auto claim = context_.client.find(pathOfClaim(ladder));
  if (!claim) return {Fault::TargetNotFound};
  LadderReading reading = api::decodeClassOfClaim(claim->root());
  const auto known = (*classes)["items"].items();
  for (const model::Step& step : ladder.steps) {
    const auto named = [&](json::View each) {
      return each["metadata"]["name"].text() == step.name;
    };
    if (std::ranges::none_of(known, named)) reading.missingSteps.push_back(step.name);
  }
  return reading;
}

Scale Ladders::scaleOf(const Ladder& ladder) {
  const auto& [apiVersion, kind, ns, name] = ladder.target;
  const auto slash = apiVersion.find('/');
  const bool core = slash == std::string::npos;
  return scales_.read({.ns = ns,
                       .group = core ? "" : apiVersion.substr(0, slash),
                       .version = core ? apiVersion : apiVersion.substr(slash + 1),
                       .kind = kind,
                       .name = name});
}

// The right to scale workloads covers caches too, so the right to patch claims marks the consent.
bool Ladders::mayChange(const Ladder& ladder) {
  Permissions& permissions = context_.permissions;
  if (!permissions.allow("patch", api::claims, {}, ladder.target.ns)) return false;
  if (ladder.kind == Ladder::Kind::VolumeAttributes) return true;
  try {
    return permissions.allow("patch", scaleOf(ladder).resource, "scale", ladder.target.ns);
  } catch (const std::exception&) {
    // The reading names the cause, and no change follows from such a reading.
    return true;
  }
}

bool Ladders::change(const model::scaling::ResizeTier& resize) {
  const Ladder& ladder = *resize.tier->ladder;
  if (ladder.kind == Ladder::Kind::Replicas) {
    const Scale scale = scaleOf(ladder);
    if (std::to_string(scale.replicas) != resize.from) return false;
    scales_.write(scale, model::parseCount(resize.to).value_or(0));
    return true;
  }
  const json::Document claim = context_.client.get(pathOfClaim(ladder));
  if (api::decodeClassOfClaim(claim.root()).asked != resize.from) return false;
  context_.client.patch(pathOfClaim(ladder), kube::PatchType::Merge,
                        api::classPatch(claim.root(), resize.to));
  return true;
}

}  // namespace goodput::controllers
