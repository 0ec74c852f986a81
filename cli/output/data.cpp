#include "cli/output/data.h"

#include <nlohmann/json.hpp>
#include <yaml-cpp/emitter.h>

#include "base/text.h"
#include "cli/output/screen.h"

namespace goodput::cli {
namespace {

void emit(YAML::Emitter& yaml, const Json& value) {
  if (value.is_structured() && value.empty()) yaml << YAML::Flow;
  if (value.is_object()) {
    yaml << YAML::BeginMap;
    for (const auto& [key, each] : value.items()) emit(yaml << key, each);
    yaml << YAML::EndMap;
  } else if (value.is_array()) {
    yaml << YAML::BeginSeq;
    for (const Json& each : value) emit(yaml, each);
    yaml << YAML::EndSeq;
  } else if (value.is_string()) {
    // Unquoted, "True" or a node named 1e3 would be read back as something else.
    yaml << YAML::DoubleQuoted << value.get_ref<const std::string&>();
  } else if (value.is_null()) {
    yaml << YAML::Null;
  } else {
    yaml << value.dump();
  }
}

}  // namespace

void printData(const Json& data, const Globals& globals) {
  if (globals.output != "yaml") {
    print(jsonText(data) + '\n');
    return;
  }
  YAML::Emitter yaml;
  emit(yaml, data);
  print(std::string(yaml.c_str()) + '\n');
}

void printList(const std::vector<json::Document>& objects, const Globals& globals) {
  Json items = Json::array();
  for (const auto& object : objects) {
    items.push_back(Json::parse(object.root().dump()));
    items.back()["metadata"].erase("managedFields");
  }
  printData({{"apiVersion", "v1"}, {"kind", "List"}, {"items", items}}, globals);
}

std::string jsonText(const Json& data) {
  return data.dump(2, ' ', false, Json::error_handler_t::replace);
}

std::string csvText(std::string_view text) {
  const std::string safe = printable(text);
  std::string field = base::trimmed(safe).find_first_of("=+-@") == 0 ? "'" : "";
  for (const char c : safe) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of("\",;") == std::string::npos ? field : '"' + field + '"';
}

}  // namespace goodput::cli
