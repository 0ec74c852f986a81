#include "cli/input/manifests.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/kinds.h"
#include "api/policy.h"
#include "api/pool.h"
#include "api/storage/tier.h"
#include "cli/command.h"
#include "cli/input/file.h"
#include "cli/input/schema.h"

namespace goodput::cli {
namespace {

constexpr std::size_t mostMistakes = 20;

const model::ByName<json::View>& schemasByKind() {
  static const auto definitions = parseYaml(
#include "embedded/crds.yaml"
      , "crds");
  static const auto schemas = [] {
    model::ByName<json::View> byKind;
    for (const YamlDocument& definition : definitions) {
      const auto spec = definition.value["spec"];
      byKind[spec["names"]["kind"].string()] =
          spec["versions"].items().at(0)["schema"]["openAPIV3Schema"];
    }
    return byKind;
  }();
  return schemas;
}

class Reader {
 public:
  void read(const YamlDocument& document, const std::string& field, json::View object) {
    const auto kind = object["kind"].text();
    const auto version = object["apiVersion"].text();
    const json::View* schema = model::lookUp(schemasByKind(), kind);
    const auto refuse = [&](std::string_view key, std::string_view what) {
      mistakes.push_back(document.mistake(fieldIn(field, key), what));
    };

    if (kind.ends_with("List")) {
      for (std::size_t i = 0; const auto item : object["items"].items()) {
        read(document, itemIn(fieldIn(field, "items"), i++), item);
      }
    } else if (kind.empty()) {
      refuse("kind", "is required");
    } else if (!schema) {
      if (!version.starts_with(api::policies.group)) return;
      refuse("kind", fmt::format("Goodput has no kind \"{}\"", kind));
    } else if (version != api::policies.apiVersion()) {
      refuse("apiVersion", "must be " + api::policies.apiVersion());
    } else if (object["metadata"]["name"].text().empty()) {
      refuse("metadata.name", "is required, as text");
    } else if (const auto found = validate(document, field, object, *schema); !found.empty()) {
      mistakes.insert(mistakes.end(), found.begin(), found.end());
    } else {
      for (const api::Problem& problem : keep(kind, object)) refuse(problem.field, problem.what);
    }
  }

  model::Cluster cluster;
  std::vector<std::string> mistakes;

 private:
  /// Adds the object to `cluster`, or else returns what its decoder found wrong.
  std::vector<api::Problem> keep(std::string_view kind, json::View object) {
    if (kind == api::policies.name) {
      return add(cluster.policies, api::decodePolicy(object), api::problemsOfNewPolicy(object));
    }
    if (kind == api::pools.name) {
      return add(cluster.pools, api::decodePool(object), api::problemsOfPool(object));
    }
    if (kind == api::tiers.name) {
      return add(cluster.tiers, api::decodeTier(object), api::problemsOfTier(object));
    }
    return {};
  }

  template <typename T>
  static std::vector<api::Problem> add(model::List<T>& list, T resource,
                                       std::vector<api::Problem> problems) {
    if (!problems.empty()) return problems;
    if (model::named(list, resource.meta.name)) return {{"metadata.name", "is used twice"}};
    resource.meta.uid = resource.meta.name;
    resource.meta.created = model::Time(model::Duration(list.size()));
    list.push_back(std::make_shared<const T>(std::move(resource)));
    return {};
  }
};

}  // namespace

model::Cluster readManifests(const std::vector<std::string>& paths) {
  Reader reader;
  for (const std::string& path : paths) {
    const auto documents = parseYaml(readInput(path), path);
    if (documents.empty()) reader.mistakes.push_back(path + " holds no resource");
    for (const YamlDocument& document : documents) reader.read(document, "", document.value.root());
  }
  auto& mistakes = reader.mistakes;
  if (mistakes.empty()) return std::move(reader.cluster);
  if (mistakes.size() > mostMistakes) {
    mistakes[mostMistakes] = fmt::format("and {} more", mistakes.size() - mostMistakes);
    mistakes.resize(mostMistakes + 1);
  }
  throw Mistakes(std::move(mistakes));
}

}  // namespace goodput::cli
