#include "api/pause.h"

#include "api/fields.h"

namespace goodput::api {

model::Pause decodePause(json::View object) {
  const auto spec = object["spec"];
  return {.meta = decodeMeta(object),
          .reason = spec["reason"].string(),
          .until = decodeTime(spec["until"]),
          .untaint = spec["untaint"].flag(),
          .release = spec["release"].flag()};
}

}  // namespace goodput::api
