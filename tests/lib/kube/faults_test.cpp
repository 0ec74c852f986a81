// Answers that a real API server cannot be made to give on demand come from a script.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <future>

#include "fixtures.h"
#include "http/tls_server.h"
#include "kube/informer.h"
#include "support/certificate.h"
#include "support/relay.h"
#include "support/wait.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;
using test::eventually;
using testing::HasSubstr;

const http::Answer kGood{.body = R"({"kind": "Good"})"};
const http::Answer kThrottled{.status = 429, .headers = {{"Retry-After", "0"}}};
const http::Answer kSilence{.status = 0};
const Json kBody = Json::object();

/// Gives its answers in turn, and the last one ever after.
class ScriptedServer {
 public:
  explicit ScriptedServer(std::vector<http::Answer> script)
      : script_(std::move(script)),
        server_({.listen = "127.0.0.1:0"}, [this](const http::Call&, http::Respond respond) {
          const auto& answer = script_[std::min<std::size_t>(calls++, script_.size() - 1)];
          if (answer.status != kSilence.status) return respond(answer);
          held_.push_back(std::move(respond));
        }) {}

  std::atomic<int> calls = 0;

 private:
  std::vector<http::Answer> script_;
  std::vector<http::Respond> held_;
  http::Server server_;

 public:
  test::Relay network{server_.port()};
  Client client{{.server = "http://127.0.0.1:" + std::to_string(network.port())}};
};

TEST(Retries, RepeatAWriteWhenTheServerSaysWhen) {
  ScriptedServer server({kThrottled, {.status = 503, .headers = {{"Retry-After", "0"}}}, kGood});
  EXPECT_EQ(server.client.create("/x", kBody)["kind"].text(), "Good");
  EXPECT_EQ(server.calls, 3);
}

TEST(Retries, EndAfterTen) {
  ScriptedServer server({kThrottled});
  EXPECT_EQ(errorOf([&] { server.client.get("/x"); }).code, 429);
  EXPECT_EQ(server.calls, 11);
}

TEST(Retries, NeedAWholeNumberOfSecondsThatFitsTheDeadline) {
  for (const char* when : {"", "-1", "0.5", "Fri, 02 Jan 2026 03:04:05 GMT", "86400"}) {
    ScriptedServer server({{.status = 429, .headers = {{"Retry-After", when}}}, kGood});
    EXPECT_EQ(errorOf([&] { server.client.get("/x"); }).code, 429) << when;
  }
}

TEST(Retries, LeaveADisruptionBudgetsRefusalToTheCaller) {
  http::Answer refusal = kThrottled;
  refusal.body =
      R"({"kind": "Status", "code": 429, "details": {"causes": [{"reason": "DisruptionBudget"}]}})";
  ScriptedServer server({refusal, kGood});
  EXPECT_TRUE(errorOf([&] { server.client.create("/x", kBody); }).hasCause("DisruptionBudget"));
}

TEST(Retries, FollowABrokenConnectionOnlyForReads) {
  ScriptedServer server({kSilence, kGood, kSilence, kGood});
  const auto breakAtCall = [&](int call) {
    return std::async([&server, call] {
      if (eventually([&] { return server.calls == call; })) server.network.drop();
    });
  };
  const auto first = breakAtCall(1);
  EXPECT_EQ(server.client.get("/x")["kind"].text(), "Good");
  const auto third = breakAtCall(3);
  EXPECT_EQ(errorOf([&] { server.client.create("/x", kBody); }).reason, "Unreachable");
  EXPECT_EQ(server.calls, 3);
}

TEST(WriteGuard, IsAskedBeforeEveryTryAndNeverForReads) {
  ScriptedServer server({kThrottled, kGood});
  server.client.guardWrites([&] { return server.calls == 0; });
  EXPECT_EQ(errorOf([&] { server.client.create("/x", kBody); }).reason, "NotLeader");
  EXPECT_EQ(errorOf([&] { server.client.remove("/x"); }).reason, "NotLeader");
  EXPECT_EQ(server.calls, 1);
  server.client.get("/x");
  server.client.replace("/x", kBody, {.guarded = false});
  EXPECT_EQ(server.calls, 3);
}

TEST(WriteGuard, StopsAWriteWhenTheLeaseEndsWhileConnecting) {
  ScriptedServer server({kGood});
  server.client.guardWrites([asked = 0]() mutable { return ++asked == 1; });
  EXPECT_EQ(errorOf([&] { server.client.create("/x", kBody); }).reason, "NotLeader");
  EXPECT_EQ(server.calls, 0);
}

TEST(Abort, EndsCallsInFlightAndLaterOnesButNotThoseWithTheirOwnToken) {
  ScriptedServer server({kSilence, kGood});
  auto error =
      std::async([&] { return errorOf([&] { server.client.get("/x", {.timeout = 1h}); }); });
  EXPECT_TRUE(eventually([&] { return server.calls == 1; }));
  server.client.abort();
  EXPECT_EQ(error.get().reason, "Aborted");
  EXPECT_EQ(errorOf([&] { server.client.get("/x"); }).reason, "Aborted");
  const std::stop_source own;
  EXPECT_EQ(server.client.get("/x", {.stop = own.get_token()})["kind"].text(), "Good");
}

TEST(Replies, FromAProxyAreErrorsThatDoNotQuoteIt) {
  ScriptedServer server({{.status = 502, .body = "Bearer s3cret"}, {.body = "<html>"}, kGood});
  EXPECT_STREQ(errorOf([&] { server.client.get("/x?y"); }).what(),
               "GET /x: the server answered 502");
  EXPECT_EQ(errorOf([&] { server.client.get("/x"); }).reason, "BadReply");
  EXPECT_EQ(errorOf([&] { server.client.list("/x", [](json::View) {}); }).reason, "BadReply");
}

TEST(Replies, MayNotHoldAnEndlessObject) {
  ScriptedServer server({{.body = std::string(17 << 20, ' ')}});
  EXPECT_THAT(errorOf([&] { server.client.watch("/x", "1", [](auto, auto) {}); }).message,
              HasSubstr("longer than 16 MiB"));
  EXPECT_THAT(errorOf([&] { server.client.list("/x", [](auto) {}); }).message,
              HasSubstr("longer than 16 MiB"));
}

TEST(Replies, MayNotNestWithoutEnd) {
  const auto nested = [](std::size_t depth) {
    return http::Answer{.body = std::string(depth, '[') + std::string(depth, ']')};
  };
  ScriptedServer server({nested(1000), nested(1100)});
  server.client.get("/x");
  EXPECT_EQ(errorOf([&] { server.client.get("/x"); }).reason, "BadReply");
}

TEST(Replies, ThatStopMidListAreNoList) {
  ScriptedServer server({{.body = R"({"kind": "PodList", "items": [{}, {"metadata")"}});
  EXPECT_EQ(errorOf([&] { server.client.list("/x", [](auto) {}); }).reason, "BadReply");
}

TEST(Informer, DiscardsAPartialListWhoseTokenExpired) {
  ScriptedServer server({{.body = R"({"metadata": {"resourceVersion": "1", "continue": "next"},
                                     "items": [{"metadata": {"name": "gone"}}]})"},
                         {.status = 410},
                         {.body = R"({"metadata": {"resourceVersion": "2"},
                                     "items": [{"metadata": {"name": "kept"}}]})"},
                         kSilence});
  const Informer<int> informer(server.client, kConfigMaps, {}, [](json::View) { return 0; });
  ASSERT_TRUE(eventually([&] { return informer.synced(); }));
  EXPECT_TRUE(informer.find("", "kept"));
  EXPECT_FALSE(informer.find("", "gone"));
}

TEST(Credentials, FollowARotatedCa) {
  const test::TempDir folder;
  const auto served = test::selfSigned(folder, "server");
  const auto trustServed = [&] { return folder.write("ca", test::readFile(served.certificate)); };
  const http::TlsServer server({.listen = "127.0.0.1:0"}, {served.certificate, served.key},
                               [](const auto&, const auto& respond) { respond(kGood); });
  test::Relay network(server.port());
  Client client(
      {.server = "https://127.0.0.1:" + std::to_string(network.port()), .caFile = trustServed()});
  client.get("/x");

  test::selfSigned(folder, "server");
  network.drop();
  EXPECT_THAT(errorOf([&] { client.get("/x"); }).message, HasSubstr("certificate"));
  trustServed();
  EXPECT_EQ(client.get("/x")["kind"].text(), "Good");
}

}  // namespace
}  // namespace goodput::kube
