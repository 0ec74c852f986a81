#pragma once

#include <functional>
#include <set>
#include <string>

#include "crd.h"
#include "json/view.h"

namespace goodput::schema {

/// The paths that `decode` looks up in the spec and status of `object`, present or not. What it
/// does inside a map or a free-form object is left out.
std::set<std::string> pathsRead(const Crd& crd, Json object,
                                const std::function<void(json::View)>& decode);

}  // namespace goodput::schema
