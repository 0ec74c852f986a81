#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "api/kinds.h"
#include "json/value.h"

namespace goodput::schema {

/// A place in a resource.
struct Field {
  /// Property names, with "[]" for an array's items and "{}" for a map's values.
  std::vector<std::string> steps;
  Json schema;

  /// "spec.rules[].for".
  std::string path() const;
  bool hasProperties() const { return schema.contains("properties"); }
  bool isLeaf() const;
};

/// One of the files in crds/.
struct Crd {
  Json manifest;
  api::Kind kind;
  /// For the objects that tests make; empty at cluster scope.
  std::string ns;
  Json schema;

  /// "spec" or "status", and every field under it.
  std::vector<Field> fields(const std::string& top) const;
  /// An object with only the required fields.
  Json minimal() const;
  /// The same, with `value` at `field`.
  Json with(const Field& field, const Json& value) const;
};

const std::vector<Crd>& crds();

/// Every value of an enum, or else two of the right type. An object has only its required fields.
std::vector<Json> samplesOf(const Json& schema);

/// The path of a child of `parent`, where `step` is as in Field.
std::string pathTo(const std::string& parent, std::string_view step);

}  // namespace goodput::schema
