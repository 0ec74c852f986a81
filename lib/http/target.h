#pragma once

#include <string_view>

#include "http/server.h"

namespace goodput::http {

/// Fills in the call's path and query. False if an escape is malformed.
bool decodeTarget(std::string_view target, Call& call);

}  // namespace goodput::http
