#include "api/storage/claims.h"

#include <nlohmann/json.hpp>

#include "api/fields.h"

namespace goodput::api {

using model::scaling::LadderReading;

ClaimSource decodeSourceOfClaim(json::View claim) {
  return {decodeMeta(claim).key(), {claim["spec"]["storageClassName"].string()}};
}

ClaimSource decodeSourceOfVolume(json::View volume) {
  const auto spec = volume["spec"];
  const auto claim = spec["claimRef"];
  // A released volume still names the claim that it once had, and another may have that name now.
  if (!claim || volume["status"]["phase"].text() == "Released") return {};
  model::VolumeSource source = decodeInlineSource(spec);
  source.storageClass = spec["storageClassName"].string();
  return {claim["namespace"].string() + '/' + claim["name"].string(), std::move(source)};
}

model::VolumeSource decodeInlineSource(json::View volume) {
  const auto csi = volume["csi"];
  // The NFS CSI driver names its server in an attribute.
  return {volume["ephemeral"]["volumeClaimTemplate"]["spec"]["storageClassName"].string(),
          csi["driver"].string(),
          volume["nfs"]["server"].string(csi["volumeAttributes"]["server"].text())};
}

LadderReading decodeClassOfClaim(json::View claim) {
  const auto status = claim["status"];
  if (status["phase"].text() != "Bound") return {LadderReading::Fault::ClaimNotBound};
  LadderReading reading{.asked = claim["spec"]["volumeAttributesClassName"].string(),
                        .current = status["currentVolumeAttributesClassName"].string()};
  // Clearing the name reverts nothing.
  if (reading.asked.empty()) reading.asked = reading.current;
  const auto change = status["modifyVolumeStatus"];
  const auto progress = change["status"].text();
  const bool current = change["targetVolumeAttributesClassName"].text() == reading.asked;
  using enum LadderReading::Progress;
  // A change that was abandoned while in progress may still land.
  reading.progress = progress == "InProgress"              ? InProgress
                     : current && progress == "Infeasible" ? Infeasible
                     : current && progress == "Pending"    ? ClassMissing
                                                           : None;
  for (const auto condition : status["conditions"].items()) {
    if (condition["type"].text() == "ModifyVolumeError")
      reading.detail = condition["message"].text().substr(0, 1024);
  }
  return reading;
}

Json classPatch(json::View claim, const std::string& name) {
  return {{"metadata", {{"resourceVersion", claim["metadata"]["resourceVersion"].text()}}},
          {"spec", {{"volumeAttributesClassName", name.empty() ? Json() : Json(name)}}}};
}

}  // namespace goodput::api
