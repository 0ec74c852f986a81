#pragma once

#include <map>
#include <string>
#include <string_view>

#include "http/client.h"
#include "support/ports.h"
#include "support/process.h"

namespace goodput::rig {

/// Values by name and labels, with ' for ": `node_md_disks{device='md0',state='active'}`.
using Series = std::map<std::string, double>;

inline constexpr auto kVersion = "goodput_agent_state_version";

/// Throws if a series stands twice.
Series parseSeries(std::string_view page);

/// Speaks to an agent as the operator does.
class AgentClient {
 public:
  /// HOST:PORT.
  explicit AgentClient(const std::string& endpoint) : url_("http://" + endpoint) {}

  http::Reply get(const std::string& target) { return client_.send({.url = url_ + target}); }
  /// Empty if it does not answer.
  Series scrape() { return parseSeries(get("/metrics").body); }
  /// Empty unless the state moves on from that of `page`: the wait outlasts the client's patience.
  Series awaitChange(const Series& page);
  /// Throws if it never answers.
  void awaitReady();

 private:
  std::string url_;
  http::Client client_;
};

/// goodput-agent as a local process, ready once constructed.
class LocalAgent : public AgentClient {
 public:
  explicit LocalAgent(const test::Arguments& flags,
                      const std::string& endpoint = "127.0.0.1:" +
                                                    std::to_string(test::freePort()));

  test::Process process;
};

}  // namespace goodput::rig
