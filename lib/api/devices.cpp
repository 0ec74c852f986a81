#include "api/devices.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/fields.h"
#include "api/workload.h"
#include "base/text.h"

namespace goodput::api::dra {
namespace {

/// No slice lists more, and no claim is given more.
constexpr int mostDevices = 128;

/// A driver may write its own attributes with its name or without.
std::string_view attributeOf(json::View device, std::string_view driver, std::string_view name) {
  const auto attributes = device["attributes"];
  return attributes[name]["string"].text(
      attributes[fmt::format("{}/{}", driver, name)]["string"].text());
}

model::ResourceSlice::Device decodeDevice(json::View entry, std::string_view driver) {
  const json::View device = entry["basic"] ? entry["basic"] : entry;
  const auto attribute = [&](std::string_view name) { return attributeOf(device, driver, name); };
  const std::string_view parent = attribute("parentUUID");
  const std::string_view uuid = parent.empty() ? attribute("uuid") : parent;
  const double sevenths = base::parseNumber(attribute("profile").substr(0, 1)).value_or(1);
  const auto bars = [](json::View taint) {
    return taint["effect"].text().starts_with("No") && taint["effect"].text() != "None";
  };
  return {
      .name = entry["name"].string(),
      .card = model::cardIdOf(uuid.empty() ? entry["name"].text() : uuid),
      .sevenths = static_cast<std::uint8_t>(parent.empty() ? 0 : std::clamp(sevenths, 1.0, 7.0)),
      .tainted = std::ranges::any_of(device["taints"].items(), bars)};
}

void addChoice(model::DeviceRequest& request, json::View choice, std::string& problem) {
  const auto mode = choice["allocationMode"].text("ExactCount");
  const double count = choice["count"].number().value_or(1);
  if (mode != "ExactCount" && mode != "All") {
    problem = "its allocationMode is neither ExactCount nor All";
  } else if (count < 0 || count > mostDevices) {
    problem = fmt::format("it asks for {:.0f} devices, and a node can give at most {}", count,
                          mostDevices);
  } else {
    request.choices.push_back(
        {choice["deviceClassName"].string(),
         mode == "All" ? std::nullopt : std::optional(std::max(1, static_cast<int>(count)))});
  }
  request.picky |=
      mode == "All" || choice["selectors"] || choice["tolerations"] || choice["capacity"];
}

model::ResourceClaim decodeSpec(json::View object, json::View spec) {
  std::vector<model::DeviceRequest> requests;
  std::string problem;
  for (const auto entry : spec["devices"]["requests"].items()) {
    model::DeviceRequest& request = requests.emplace_back();
    const auto alternatives = entry["firstAvailable"].items();
    const json::View exactly = entry["exactly"] ? entry["exactly"] : entry;
    request.picky = !alternatives.empty() || spec["devices"]["constraints"];
    for (const auto each : alternatives) addChoice(request, each, problem);
    // An administrator's access takes the device from nobody.
    if (alternatives.empty() && !exactly["adminAccess"].flag())
      addChoice(request, exactly, problem);
  }
  return {
      .meta = decodeMeta(object), .requests = std::move(requests), .problem = std::move(problem)};
}

}  // namespace

model::ResourceSlice decodeSlice(json::View object) {
  const auto spec = object["spec"];
  const std::string_view driver = spec["driver"].text();
  if (!model::isGpuDriver(driver) || !spec["nodeName"]) return {};
  model::ResourceSlice slice{.node = spec["nodeName"].string(),
                             .driver = std::string(driver),
                             .pool = spec["pool"]["name"].string(),
                             .generation = spec["pool"]["generation"].integer(),
                             .slicesInPool = spec["pool"]["resourceSliceCount"].integer(1)};
  const auto devices = spec["devices"].items();
  slice.devices.reserve(devices.size());
  for (const auto entry : devices) slice.devices.push_back(decodeDevice(entry, driver));
  return slice;
}

// No expression is evaluated. A class is one of GPUs if it has a GPU driver's name, or quotes one.
model::DeviceClass decodeClass(json::View object) {
  model::DeviceClass decoded{.name = object["metadata"]["name"].string(),
                             .extendedName = object["spec"]["extendedResourceName"].string()};
  if (const std::string own = std::string(model::deviceClassPrefix) + decoded.name;
      model::isGpu(own)) {
    decoded.resource = own;
    return decoded;
  }
  std::string expressions;
  for (const auto selector : object["spec"]["selectors"].items())
    expressions += selector["cel"]["expression"].text();
  std::ranges::replace(expressions, '"', '\'');
  std::erase(expressions, ' ');
  constexpr std::string_view test = "device.driver=='";
  const auto at = expressions.find(test);
  if (at == std::string::npos) return decoded;
  const std::string rest = expressions.substr(at + test.size());
  const std::string driver = rest.substr(0, rest.find('\''));
  const bool sliced = expressions.find("=='mig'") != std::string::npos;
  if (model::isGpuDriver(driver)) decoded.resource = model::resourceOfDriver(driver, sliced);
  return decoded;
}

model::ResourceClaim decodeClaim(json::View object) {
  model::ResourceClaim claim = decodeSpec(object, object["spec"]);
  const auto metadata = object["metadata"];
  const Controller owner = controllerOf(metadata);
  // The scheduler's own claim for an extended resource is counted by the pod's request.
  const bool fromTemplate =
      static_cast<bool>(metadata["annotations"]["resource.kubernetes.io/pod-claim-name"]);
  if (owner.kind == "Pod" && fromTemplate) claim.owner = owner.uid;

  const auto allocation = object["status"]["allocation"];
  claim.allocated = static_cast<bool>(allocation);
  std::vector<model::ResourceClaim::Result> results;
  for (const auto each : allocation["devices"]["results"].items()) {
    if (each["adminAccess"].flag() || !model::isGpuDriver(each["driver"].text())) continue;
    results.push_back({each["driver"].string(), each["device"].string(),
                       each["shareID"] ? each["pool"].string() : ""});
  }
  std::ranges::sort(results);
  results.erase(std::ranges::unique(results).begin(), results.end());
  claim.results = std::move(results);
  return claim;
}

model::ResourceClaim decodeTemplate(json::View object) {
  return decodeSpec(object, object["spec"]["spec"]);
}

}  // namespace goodput::api::dra
