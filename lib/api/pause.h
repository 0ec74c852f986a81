#pragma once

#include "json/view.h"
#include "model/pause.h"

namespace goodput::api {

model::Pause decodePause(json::View object);

}  // namespace goodput::api
