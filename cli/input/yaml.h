#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "json/view.h"
#include "model/object.h"

namespace goodput::cli {

/// One document of a YAML or JSON file, typed as kubectl would type it.
struct YamlDocument {
  json::Document value;
  std::string file;
  /// By field, such as "spec.rules[0].for". The whole document is "".
  model::ByName<int> lines;

  /// "FILE:LINE: FIELD: WHAT". A field that is missing takes its parent's line.
  std::string mistake(std::string_view field, std::string_view what) const;
};

/// The documents that are not empty. Throws UsageError, with the line.
std::vector<YamlDocument> parseYaml(const std::string& text, const std::string& file);

/// "spec" and "mode" give "spec.mode".
std::string fieldIn(std::string_view parent, std::string_view key);
std::string itemIn(std::string_view parent, std::size_t index);

}  // namespace goodput::cli
