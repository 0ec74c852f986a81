#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

/// The Xids that NVIDIA's driver has written to the kernel's log in the last five minutes, as
/// dcgm-exporter counts them. Unlike that exporter's gauge, the log has every one of them.
class XidReader {
 public:
  void operator()(const Host& host, Page& page);

 private:
  struct Xid {
    /// Since boot.
    std::chrono::microseconds at;
    std::string address;
    std::string code;
  };

  void take(std::string_view record, std::optional<std::chrono::microseconds> at);

  std::shared_ptr<Descriptor> log_;
  /// By PCI address.
  std::map<std::string, std::string> uuids_;
  std::vector<Xid> xids_;
};

}  // namespace goodput::agent
