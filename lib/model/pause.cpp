#include "model/pause.h"

#include <algorithm>

namespace goodput::model {

std::optional<Pause> pauseAt(const List<Pause>& pauses, Time now) {
  std::optional<Pause> all;
  for (const auto& pause : pauses) {
    if (pause->until && now >= *pause->until) continue;
    if (!all) all = *pause;
    if (outranks(pause->meta, all->meta)) {
      all->meta = pause->meta;
      all->reason = pause->reason;
    }
    if (pause->until) all->until = std::min(*pause->until, all->until.value_or(*pause->until));
    all->untaint |= pause->untaint;
    all->release |= pause->release;
  }
  return all;
}

std::string noticeOf(const Pause& pause) {
  return "Goodput is paused" + (pause.reason.empty() ? "" : " (" + pause.reason + ")") + '.';
}

}  // namespace goodput::model
