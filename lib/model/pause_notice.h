#pragma once

#include <string>

#include "model/pause.h"

namespace goodput::model {

/// The sentence with which a report says why nothing is done.
inline std::string noticeOf(const Pause& pause) {
  return "Goodput is paused" + (pause.reason.empty() ? "" : " (" + pause.reason + ")") + '.';
}

}  // namespace goodput::model
