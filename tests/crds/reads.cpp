#include "reads.h"

#include <string_view>

namespace goodput::schema {
namespace {

/// Each object carries its own path under this key, since a View does not know where it is.
constexpr auto pathKey = "@path";

thread_local std::set<std::string>* recording = nullptr;

void markPaths(Json& value, const Json& schema, const std::string& path) {
  if (schema.contains("items")) {
    for (Json& item : value) markPaths(item, schema.at("items"), pathTo(path, "[]"));
  }
  if (!schema.contains("properties")) return;
  for (const auto& property : value.items()) {
    markPaths(property.value(), schema.at("properties").at(property.key()),
              pathTo(path, property.key()));
  }
  if (!path.empty()) value[pathKey] = path;
}

}  // namespace

// The linker's --wrap gives these names to json::View::operator[] and to its stand-in.
json::View realLookUp(const json::View* view, std::string_view key) asm(
    "__real__ZNK7goodput4json4ViewixESt17basic_string_viewIcSt11char_traitsIcEE");
json::View recordedLookUp(const json::View* view, std::string_view key) asm(
    "__wrap__ZNK7goodput4json4ViewixESt17basic_string_viewIcSt11char_traitsIcEE");

json::View recordedLookUp(const json::View* view, std::string_view key) {
  if (const json::View path = recording ? realLookUp(view, pathKey) : json::View()) {
    recording->insert(pathTo(path.string(), key));
  }
  return realLookUp(view, key);
}

std::set<std::string> pathsRead(const Crd& crd, Json object,
                                const std::function<void(json::View)>& decode) {
  markPaths(object, crd.schema, "");
  const json::Document document(object.dump());
  std::set<std::string> paths;
  recording = &paths;
  decode(document.root());
  recording = nullptr;
  return paths;
}

}  // namespace goodput::schema
