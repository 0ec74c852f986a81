#include "crd.h"

#include <filesystem>
#include <span>

#include "support/paths.h"
#include "support/process.h"

namespace goodput::schema {
namespace {

Crd load(const std::string& file) {
  const Json manifest = Json::parse(
      test::run({"kubectl", "patch", "--local", "--type=merge", "-p={}", "-o=json", "-f", file})
          .checked());
  const Json& spec = manifest.at("spec");
  return {manifest, api::ownKind(spec.at("names").at("kind"), spec.at("names").at("plural")),
          spec.at("scope") == "Namespaced" ? "default" : "",
          spec.at("versions").at(0).at("schema").at("openAPIV3Schema")};
}

const Json& childOf(const Json& schema, const std::string& step) {
  if (step == "[]") return schema.at("items");
  return step == "{}" ? schema.at("additionalProperties") : schema.at("properties").at(step);
}

void collect(const Field& field, std::vector<Field>& fields) {
  fields.push_back(field);
  const auto descend = [&](const std::string& step) {
    Field child{field.steps, childOf(field.schema, step)};
    child.steps.push_back(step);
    collect(child, fields);
  };
  if (field.schema.contains("items")) descend("[]");
  if (field.schema.contains("additionalProperties")) descend("{}");
  if (!field.hasProperties()) return;
  for (const auto& property : field.schema.at("properties").items()) descend(property.key());
}

Json placed(const Json& schema, std::span<const std::string> steps, const Json& value) {
  if (steps.empty()) return value;
  const std::string& step = steps.front();
  const Json child = placed(childOf(schema, step), steps.subspan(1), value);
  if (step == "[]") return Json::array({child});
  Json object = samplesOf(schema).front();
  object[step == "{}" ? "example.com/key" : step] = child;
  return object;
}

}  // namespace

std::string pathTo(const std::string& parent, std::string_view step) {
  const bool attached = parent.empty() || step == "[]" || step == "{}";
  return parent + (attached ? "" : ".") + std::string(step);
}

std::string Field::path() const {
  std::string path;
  for (const std::string& step : steps) path = pathTo(path, step);
  return path;
}

bool Field::isLeaf() const {
  return !hasProperties() && !schema.contains("items") && !schema.contains("additionalProperties");
}

std::vector<Field> Crd::fields(const std::string& top) const {
  std::vector<Field> fields;
  if (schema.at("properties").contains(top)) collect({{top}, childOf(schema, top)}, fields);
  return fields;
}

Json Crd::minimal() const { return with({}, samplesOf(schema).front()); }

Json Crd::with(const Field& field, const Json& value) const {
  Json object = placed(schema, field.steps, value);
  object["apiVersion"] = kind.apiVersion();
  object["kind"] = kind.name;
  object["metadata"] = {{"name", "sample"}};
  return object;
}

const std::vector<Crd>& crds() {
  static const std::vector<Crd> all = [] {
    std::vector<Crd> loaded;
    for (const auto& file : std::filesystem::directory_iterator(test::sourcePath("crds"))) {
      loaded.push_back(load(file.path()));
    }
    return loaded;
  }();
  return all;
}

std::vector<Json> samplesOf(const Json& schema) {
  if (schema.contains("enum")) return schema.at("enum");
  if (schema.value("format", "") == "date-time")
    return {"2027-01-02T10:00:00Z", "2027-01-03T10:00:00Z"};
  const std::string type = schema.value("type", "integer");
  // These pass for names, and for durations too.
  if (type == "string") return {"7s", "11s"};
  if (type == "integer") return {7, 11};
  if (type == "number") return {0.25, 0.75};
  if (type == "boolean") return {true, false};
  if (type == "array") return {Json::array(), Json::array({samplesOf(schema.at("items")).front()})};
  if (schema.contains("x-kubernetes-preserve-unknown-fields"))
    return {Json::object({{"a", 1}}), Json::object({{"b", 1}})};
  Json object = Json::object();
  for (const std::string name : schema.value("required", Json::array())) {
    const std::vector<Json> samples = samplesOf(childOf(schema, name));
    // A required list may not be empty.
    object[name] = samples.front().is_array() ? samples.back() : samples.front();
  }
  return std::vector<Json>(1, object);
}

}  // namespace goodput::schema
