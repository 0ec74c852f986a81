#include "api/extender.h"

#include <nlohmann/json.hpp>

#include "json/value.h"

namespace goodput::api {
namespace {

using namespace model::placement;

const char* shortageOf(Dimension scarcest) {
  if (scarcest == GpuMemory) return "Insufficient GPU memory";
  if (scarcest == Network) return "Insufficient network bandwidth";
  return scarcest == IoCpus ? "Insufficient I/O CPUs" : "Insufficient storage bandwidth";
}

}  // namespace

std::vector<std::string_view> decodeCandidates(json::View request) {
  std::vector<std::string_view> names;
  for (const auto name : request["NodeNames"].items()) names.push_back(name.text());
  return names;
}

std::string encodeFiltered(std::span<const std::string_view> nodes, std::span<const Fit> fits) {
  Json kept = Json::array();
  Json failed = Json::object();
  const double least = fits.empty() ? 0 : bestOf(fits).overbooking;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (fits[i].overbooking <= least) {
      kept.push_back(nodes[i]);
    } else {
      failed[nodes[i]] = shortageOf(fits[i].scarcest);
    }
  }
  return Json{{"NodeNames", std::move(kept)}, {"FailedNodes", std::move(failed)}}.dump();
}

// The scheduler takes a node that is left out for one that scores zero.
std::string encodePriorities(std::span<const std::string_view> nodes, std::span<const Fit> fits) {
  const std::vector<int> ranks = ranksOf(fits);
  Json list = Json::array();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (ranks[i] == 0) continue;
    Json& entry = list.emplace_back(Json::object());
    entry["Host"] = nodes[i];
    entry["Score"] = ranks[i];
  }
  return list.dump();
}

}  // namespace goodput::api
