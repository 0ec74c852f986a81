#include "http/client.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <future>

#include "http/tls_server.h"
#include "support/certificate.h"
#include "support/process.h"
#include "support/relay.h"

namespace goodput::http {
namespace {

using namespace std::chrono_literals;
using test::eventually;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

const ServerOptions kLoopback{.listen = "127.0.0.1:0", .maxConnections = 1000};

std::string at(int port, const std::string& path = "/", const std::string& scheme = "http") {
  return scheme + "://127.0.0.1:" + std::to_string(port) + path;
}

void echoHost(const Call& call, const Respond& respond) {
  respond({.body = call.headers.at("host")});
}

/// Gives every call the same answer, but never answers /hang.
class Peer {
 public:
  explicit Peer(Answer answer = {.body = "hello"})
      : server_(kLoopback, [this, answer = std::move(answer)](const Call& call, Respond respond) {
          ++calls;
          if (call.path != "/hang") return respond(answer);
          held_.push_back(std::move(respond));
        }) {}

  int port() const { return server_.port(); }

  std::atomic<int> calls = 0;

 private:
  std::vector<Respond> held_;
  Server server_;
};

Reply fetchOne(Fetcher& fetcher, Request request) {
  const auto reply = std::make_shared<std::promise<Reply>>();
  fetcher.fetch(std::move(request), 0ms, [reply](Reply got) { reply->set_value(std::move(got)); });
  return reply->get_future().get();
}

/// The rules that Client and Fetcher share.
class Either : public testing::TestWithParam<std::string_view> {
 protected:
  static Reply send(const Request& request, const Tls& tls = {}) {
    if (GetParam() == "Client") return Client(tls).send(request);
    Fetcher fetcher(tls);
    return fetchOne(fetcher, request);
  }
};

INSTANTIATE_TEST_SUITE_P(Http, Either, testing::Values("Client", "Fetcher"),
                         [](const auto& info) { return std::string(info.param); });

TEST_P(Either, CarriesMethodHeadersAndBodyBothWays) {
  const Server server(kLoopback, [](const Call& call, const Respond& respond) {
    respond({.status = 418,
             .body = call.method + call.query.at("q") + call.headers.at("x-ask") + call.body,
             .headers = {{"X-Answer", "yes"}}});
  });
  const std::string binary("a\0b", 3);
  const Reply reply =
      send({"PATCH", at(server.port(), "/?q=" + escape("é &=/")), {{"X-Ask", "why"}}, binary});
  EXPECT_EQ(reply.failure, "");
  EXPECT_EQ(reply.status, 418);
  EXPECT_EQ(reply.body, "PATCHé &=/why" + binary);
  EXPECT_THAT(reply.headers, Contains(Pair("x-answer", "yes")));
}

TEST_P(Either, FollowsNoRedirect) {
  const Peer elsewhere;
  const Peer peer({.status = 302, .headers = {{"Location", at(elsewhere.port())}}});
  EXPECT_EQ(send({.url = at(peer.port())}).status, 302);
  EXPECT_EQ(elsewhere.calls, 0);
}

TEST_P(Either, SpeaksOnlyHttp) {
  const test::TempDir folder;
  const Reply reply = send({.url = "file://" + folder.write("note", "private")});
  EXPECT_THAT(reply.failure, HasSubstr("not supported"));
  EXPECT_EQ(reply.body, "");
  EXPECT_THAT(send({.url = "http://bad host/"}).failure, HasSubstr("bad URL"));
}

TEST_P(Either, RefusesAReplyPastTheLimitAndTakesOneAtIt) {
  const Peer peer({.body = std::string(100'000, 'x')});
  EXPECT_TRUE(send({.url = at(peer.port()), .maxReplyBytes = 100'000}).ok());
  EXPECT_EQ(send({.url = at(peer.port()), .maxReplyBytes = 99'999}).failure,
            "the reply is longer than 99999 bytes");
}

TEST_P(Either, RefusesEndlessHeaders) {
  Answer answer;
  for (int i = 0; i < 100; ++i) answer.headers["X-" + std::to_string(i)] = std::string(1000, 'x');
  const Peer peer(answer);
  EXPECT_THAT(send({.url = at(peer.port())}).failure, HasSubstr("headers are longer"));
}

TEST_P(Either, SendsNothingWhenAHeaderHoldsALineBreak) {
  const Peer peer;
  EXPECT_THAT(send({.url = at(peer.port()), .headers = {{"X-Note", "a\r\nX-Other: b"}}}).failure,
              HasSubstr("line break"));
  EXPECT_EQ(peer.calls, 0);
}

TEST_P(Either, GivesUpOnASilentPeer) {
  const Peer peer;
  EXPECT_THAT(send({.url = at(peer.port(), "/hang"), .timeout = 100ms}).failure,
              HasSubstr("timed out"));
}

TEST_P(Either, TrustsOnlyTheGivenCaForTheGivenName) {
  const test::TempDir folder;
  const auto own = test::selfSigned(folder, "own", "DNS:api.test");
  const std::string ca = test::readFile(own.certificate);
  const std::string otherCa = test::readFile(test::selfSigned(folder, "other").certificate);
  const TlsServer server(kLoopback, {own.certificate, own.key}, echoHost);
  const Request request{.url = at(server.port(), "/", "https")};

  EXPECT_EQ(send(request, {.caPem = ca, .serverName = "api.test"}).body,
            "127.0.0.1:" + std::to_string(server.port()));
  EXPECT_THAT(send(request, {.caPem = ca}).failure, HasSubstr("subject name"));
  EXPECT_THAT(send(request, {.caPem = otherCa, .serverName = "api.test"}).failure,
              HasSubstr("certificate"));
  EXPECT_THAT(send(request, {.serverName = "api.test"}).failure, HasSubstr("certificate"));
  EXPECT_TRUE(send(request, {.insecure = true}).ok());
}

TEST_P(Either, ReachesLoopbackPastTheEnvironmentsProxy) {
  const Peer proxy;
  const Peer peer;
  setenv("http_proxy", at(proxy.port()).c_str(), 1);
  unsetenv("no_proxy");
  unsetenv("NO_PROXY");
  EXPECT_TRUE(send({.url = at(peer.port())}).ok());
  unsetenv("http_proxy");
  EXPECT_EQ(peer.calls, 1);
  EXPECT_EQ(proxy.calls, 0);
}

TEST(Client, UsesAGivenProxyAndNeverQuotesItsPassword) {
  const Peer proxy;
  const Peer peer;
  Client({}, at(proxy.port())).send({.url = at(peer.port())});
  EXPECT_EQ(proxy.calls, 1);
  EXPECT_EQ(peer.calls, 0);

  const Reply reply = Client({}, "odd://me:hunter2@127.0.0.1").send({.url = at(peer.port())});
  EXPECT_FALSE(reply.ok());
  EXPECT_THAT(reply.failure, Not(HasSubstr("hunter2")));
}

TEST(Client, KeepsItsConnectionAndReplacesOneThatWentSilent) {
  const Peer peer;
  test::Relay relay(peer.port());
  Client client;
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(client.send({.url = at(relay.port())}).ok());
  EXPECT_EQ(relay.connections(), 1);

  relay.blackHole();
  EXPECT_FALSE(client.send({.url = at(relay.port()), .timeout = 100ms}).ok());
  EXPECT_TRUE(client.send({.url = at(relay.port())}).ok());
}

TEST(Client, NeverSendsAWriteTwice) {
  const Peer peer;
  test::Relay relay(peer.port());
  Client client;
  ASSERT_TRUE(client.send({.url = at(relay.port())}).ok());
  auto reply = std::async([&] { return client.send({"POST", at(relay.port(), "/hang")}); });
  ASSERT_TRUE(eventually([&] { return peer.calls == 2; }));
  relay.drop();
  EXPECT_TRUE(reply.get().broken);
  EXPECT_EQ(peer.calls, 2);
}

TEST(Client, SendsNothingWithoutPermission) {
  const Peer peer;
  EXPECT_FALSE(Client().send({.url = at(peer.port()), .maySend = [] { return false; }}).ok());
  EXPECT_EQ(peer.calls, 0);
}

TEST(Client, EndsACallWhenStopped) {
  const Peer peer;
  std::stop_source stop;
  auto reply = std::async([&] {
    return Client().send({.url = at(peer.port(), "/hang"), .timeout = 1h}, stop.get_token());
  });
  ASSERT_TRUE(eventually([&] { return peer.calls == 1; }));
  stop.request_stop();
  EXPECT_EQ(reply.get().failure, "cancelled");
}

TEST(Client, StreamsAGoodBodyAndReturnsABadOne) {
  const Peer good({.body = std::string(200'000, 'x')});
  const Peer bad({.status = 403, .body = "no"});
  Client client;
  std::size_t bytes = 0;
  const auto count = [&](std::string_view piece) { return (bytes += piece.size(), true); };

  EXPECT_TRUE(client.stream({.url = at(good.port()), .maxReplyBytes = 10}, count, {}).ok());
  EXPECT_EQ(client.stream({.url = at(bad.port())}, count, {}).body, "no");
  EXPECT_EQ(bytes, 200'000);
  EXPECT_TRUE(client.stream({.url = at(good.port())}, [](auto) { return false; }, {}).ok());
  EXPECT_THROW(
      client.stream({.url = at(good.port())}, [](auto) -> bool { throw std::range_error(""); }, {}),
      std::range_error);
}

TEST(Fetcher, AppliesTheLimitToDecompressedBytes) {
  const std::string page(1'000'000, 'x');
  const Peer peer(
      {.body = test::run({"gzip"}, page).checked(), .headers = {{"Content-Encoding", "gzip"}}});
  Fetcher fetcher;
  EXPECT_TRUE(fetchOne(fetcher, {.url = at(peer.port())}).body == page);
  EXPECT_THAT(fetchOne(fetcher, {.url = at(peer.port()), .maxReplyBytes = 50'000}).failure,
              HasSubstr("longer than"));
}

TEST(Fetcher, ServesOthersWhileHundredsHangAndAbandonsThoseAtTheEnd) {
  const Peer peer;
  std::atomic<int> callbacks = 0;
  {
    Fetcher fetcher;
    const auto count = [&](const Reply&) { ++callbacks; };
    fetcher.fetch({.url = at(peer.port())}, 1h, count);
    for (int i = 0; i < 300; ++i) {
      fetcher.fetch({.url = at(peer.port(), "/hang"), .timeout = 1h}, 0ms, count);
    }
    ASSERT_TRUE(eventually([&] { return peer.calls == 300; }));
    EXPECT_EQ(fetchOne(fetcher, {.url = at(peer.port())}).body, "hello");
  }
  EXPECT_EQ(callbacks, 0);
}

TEST(Fetcher, FetchesAgainFromACallbackOverTheSameConnection) {
  const Peer peer;
  const test::Relay relay(peer.port());
  std::atomic<int> replies = 0;
  std::function<void(Reply)> again;
  Fetcher fetcher;
  again = [&](const Reply& reply) {
    if (reply.ok() && ++replies < 5) fetcher.fetch({.url = at(relay.port())}, 5ms, again);
  };
  fetcher.fetch({.url = at(relay.port())}, 0ms, again);
  ASSERT_TRUE(eventually([&] { return replies == 5; }));
  EXPECT_EQ(relay.connections(), 1);
}

}  // namespace
}  // namespace goodput::http
