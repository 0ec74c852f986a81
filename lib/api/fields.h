#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// The ways in which the CRDs let a duration be written.
enum class DurationForm {
  /// Whatever Go reads.
  Go,
  /// The same in ASCII, with no sign and no bare decimal point.
  Plain,
  /// Plain, in seconds, minutes and hours only.
  Coarse,
};

struct Problem {
  /// Such as "spec.rules[0].for".
  std::string field;
  std::string what;
};

/// Gathers what is wrong with a resource. A file has passed no API server, so the decoders of the
/// kinds that files may hold repeat the CRDs' x-kubernetes-validations.
class Problems {
 public:
  void add(std::string_view field, std::string_view what);
  /// Absent if the field is, or is malformed.
  std::optional<model::Duration> duration(json::View value, std::string_view field,
                                          DurationForm form = DurationForm::Go);
  model::Selector selector(json::View value, std::string_view field);
  /// Refuses an empty one, which would select every node.
  model::Selector nodeSelector(json::View spec);

  const std::vector<Problem>& each() const { return each_; }
  /// All on one line. Empty if there are none.
  std::string text() const;

 private:
  std::vector<Problem> each_;
};

}  // namespace goodput::api
