#include "cli/input/schema.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/output/screen.h"
#include "json/value.h"

namespace goodput::cli {
namespace {

using json::View;

std::string shown(const Json& value) {
  return value.is_object() ? "a map" : value.is_array() ? "a list" : clipped(value.dump(), 60);
}

/// What the value should be, if it is not.
std::string_view wantedType(const Json& value, View schema) {
  const auto type = schema["type"].text();
  if (schema["x-kubernetes-int-or-string"].flag()) {
    return value.is_string() || value.is_number_integer() ? "" : "a whole number or a percentage";
  }
  if (type == "object" && !value.is_object()) return "a map";
  if (type == "array" && !value.is_array()) return "a list";
  if (type == "string" && value.is_structured()) return "text";
  if (type == "string" && !value.is_string()) return "text (in quotes, if it looks like this)";
  if (type == "integer" && !value.is_number_integer()) return "a whole number";
  if (type == "number" && !value.is_number()) return "a plain number";
  if (type == "boolean" && !value.is_boolean()) return "true or false";
  return "";
}

class Validator {
 public:
  explicit Validator(const YamlDocument& document) : document_(document) {}

  void check(Json& value, View schema, const std::string& field) {
    if (const auto type = wantedType(value, schema); !type.empty()) {
      add(field, fmt::format("must be {}, not {}", type, shown(value)));
      return;
    }
    if (value.is_object()) checkMap(value, schema, field);
    if (value.is_array()) checkList(value, schema, field);
    if (value.is_string()) checkText(value, schema, field);
    if (value.is_number()) checkBounds(value, schema["minimum"], schema["maximum"], "", field);
    if (schema["exclusiveMinimum"].flag() && value == schema["minimum"].number().value_or(0)) {
      add(field, "must be above " + schema["minimum"].dump());
    }
  }

  std::vector<std::string> mistakes;

 private:
  void checkMap(Json& map, View schema, const std::string& field) {
    std::erase_if(map.get_ref<Json::object_t&>(),
                  [](const auto& entry) { return entry.second.is_null(); });
    std::vector<std::string_view> known;
    for (const auto& [key, property] : schema["properties"].fields()) known.push_back(key);
    for (const auto& [key, value] : map.items()) {
      const View own = schema["properties"][key];
      if (const View property = own ? own : schema["additionalProperties"]) {
        check(value, property, fieldIn(field, key));
      } else if (!known.empty()) {
        add(fieldIn(field, key), fmt::format("unknown field; known: {}", fmt::join(known, ", ")));
      }
    }
    for (const std::string& key : schema["required"].strings()) {
      if (!map.contains(key)) add(fieldIn(field, key), "is required");
    }
  }

  void checkList(Json& list, View schema, const std::string& field) {
    checkBounds(static_cast<double>(list.size()), schema["minItems"], schema["maxItems"], " items",
                field);
    const auto keys = schema["x-kubernetes-list-map-keys"].strings();
    std::set<std::string> seen;
    for (std::size_t i = 0; i < list.size(); ++i) {
      check(list[i], schema["items"], itemIn(field, i));
      if (keys.size() != 1 || !list[i].contains(keys[0])) continue;
      if (const auto key = list[i][keys[0]].dump(); !seen.insert(key).second) {
        add(fieldIn(itemIn(field, i), keys[0]), key + " is listed twice");
      }
    }
  }

  void checkText(const Json& value, View schema, const std::string& field) {
    const auto& text = value.get_ref<const std::string&>();
    checkBounds(static_cast<double>(columnsOf(text)), schema["minLength"], schema["maxLength"],
                " characters", field);
    const auto choices = schema["enum"].strings();
    if (!choices.empty() && std::ranges::count(choices, text) == 0) {
      add(field, fmt::format("{} is not one of {}", shown(value), fmt::join(choices, ", ")));
    }
    if (const auto pattern = schema["pattern"].string(); !base::matchesPattern(pattern, text)) {
      add(field, fmt::format("{} does not match {}", shown(value), pattern));
    }
  }

  void checkBounds(double amount, View least, View most, std::string_view unit,
                   const std::string& field) {
    if (least.number() > amount)
      add(field, fmt::format("must be at least {}{}", least.dump(), unit));
    if (most && most.number() < amount) {
      add(field, fmt::format("must be at most {}{}", most.dump(), unit));
    }
  }

  void add(const std::string& field, std::string_view what) {
    mistakes.push_back(document_.mistake(field, what));
  }

  const YamlDocument& document_;
};

}  // namespace

std::vector<std::string> validate(const YamlDocument& document, const std::string& field,
                                  json::View object, json::View schema) {
  Validator validator(document);
  Json value = Json::parse(object.dump());
  validator.check(value, schema, field);
  return std::move(validator.mistakes);
}

}  // namespace goodput::cli
