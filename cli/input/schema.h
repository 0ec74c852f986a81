#pragma once

#include <string>
#include <vector>

#include "cli/input/yaml.h"

namespace goodput::cli {

/// What the API server would refuse in `object`, which is at `field` of the document. `schema` is
/// a structural OpenAPI schema, as in a CRD. Its x-kubernetes-validations are left to the decoders.
std::vector<std::string> validate(const YamlDocument& document, const std::string& field,
                                  json::View object, json::View schema);

}  // namespace goodput::cli
