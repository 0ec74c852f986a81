#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/view.h"
#include "model/labels.h"
#include "model/object.h"
#include "model/resources.h"

/// Decoders for the fields that many kinds share.
namespace goodput::api {

model::Meta decodeMeta(json::View object);
model::Labels decodeLabels(json::View map);
/// Keeps only those that Goodput reads: the rest can be 256 KiB an object.
model::Labels decodeAnnotations(json::View map);
/// A list of `key`, `operator` and `values`.
std::vector<model::Requirement> decodeRequirements(json::View list);
model::Selector decodeSelector(json::View selector);
/// A map of quantities.
model::Resources decodeResources(json::View map);
std::optional<model::Time> decodeTime(json::View time);

/// Gathers what is wrong with a resource that the API server let through.
class Problems {
 public:
  void add(std::string_view field, std::string_view what);
  /// Absent if the field is, or is malformed.
  std::optional<model::Duration> duration(json::View value, std::string_view field);
  /// Refuses an empty one, which would select every node.
  model::Selector nodeSelector(json::View spec);

  /// Empty if nothing is.
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace goodput::api
