#pragma once

#include <chrono>
#include <map>

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

/// md arrays, from /proc/mdstat and from sysfs where that is there.
class MdReader {
 public:
  using Time = std::chrono::steady_clock::time_point;

  void operator()(const Host& host, Page& page, Time now = Time::clock::now());

 private:
  /// An array is inactive while mdadm puts it together, so a new one is given until this time.
  std::map<std::string, Time> assembledBy_;
  bool hasRead_ = false;
};

void readZfs(const Host& host, Page& page);

}  // namespace goodput::agent
