#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "json/view.h"

namespace goodput::kube {

/// A call that failed. what() is one line for a person: the call, then the server's message.
struct ApiError : std::runtime_error {
  struct Cause {
    std::string reason;
    std::string message;
    std::string field;
  };

  ApiError(std::string_view call, int code, std::string reason, std::string message);
  /// From a Status object.
  ApiError(std::string_view call, json::View status);

  bool isForbidden() const { return code == 403; }
  bool isNotFound() const { return code == 404; }
  /// A stale resourceVersion, a failed precondition, or a name that is taken.
  bool isConflict() const { return code == 409; }
  bool hasCause(std::string_view cause) const;

  /// The HTTP status, or 0 where no answer came. A write may then have been stored all the same,
  /// unless the reason is NotLeader.
  int code = 0;
  /// The server's, or with code 0 one of Unreachable, Aborted, NotLeader, NoCredentials, BadReply.
  std::string reason;
  std::string message;
  std::vector<Cause> causes;
};

}  // namespace goodput::kube
