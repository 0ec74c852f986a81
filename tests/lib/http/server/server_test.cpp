#include "http/server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>
#include <thread>

namespace goodput::http {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

const ServerOptions loopback{.listen = "127.0.0.1:0"};
const std::string lastGet = "GET / HTTP/1.1\r\nConnection: close\r\n\r\n";

/// A client that sends whatever bytes it is told to.
class Peer {
 public:
  Peer(const Server& server, const std::string& bytes) {
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    write(bytes);
  }
  ~Peer() { close(socket_); }

  void write(const std::string& bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  void finishWriting() const { shutdown(socket_, SHUT_WR); }

  /// Reads until the text ends with `last`, or else until the server closes.
  std::string read(const std::string& last = "") const {
    std::string text;
    for (char byte = 0; recv(socket_, &byte, 1, 0) == 1;) {
      text += byte;
      if (!last.empty() && text.ends_with(last)) break;
    }
    return text;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

void echo(const Call& call, const Respond& respond) { respond({.body = call.path + call.body}); }

TEST(Server, HandsOverTheDecodedCall) {
  std::promise<Call> seen;
  const Server server(loopback, [&](const Call& call, const Respond& respond) {
    seen.set_value(call);
    respond({.status = 201, .contentType = "a/b", .body = "made", .headers = {{"Extra", "1"}}});
  });
  const Peer peer(server,
                  "POST /a%20b+?x=1%262&y=c+d&z HTTP/1.1\r\nX-Who: me\r\n"
                  "Content-Length: 2\r\n\r\nhi");

  EXPECT_EQ(peer.read("made"),
            "HTTP/1.1 201 Created\r\nContent-Type: a/b\r\nContent-Length: 4\r\n"
            "Extra: 1\r\n\r\nmade");
  const auto call = seen.get_future().get();
  EXPECT_EQ(call.method, "POST");
  EXPECT_EQ(call.path, "/a b+");
  EXPECT_EQ(call.query, (decltype(call.query){{"x", "1&2"}, {"y", "c d"}, {"z", ""}}));
  EXPECT_EQ(call.headers.at("x-who"), "me");
  EXPECT_EQ(call.body, "hi");
}

TEST(Server, AnswersCallsOnOneConnectionInOrder) {
  const Server server(loopback, echo);
  const Peer peer(server, "GET /one HTTP/1.1\r\n\r\nGET /two HTTP/1.1\r\n\r\n");
  EXPECT_THAT(peer.read("/two"), HasSubstr("/oneHTTP/1.1 200"));
  peer.write("HEAD /three HTTP/1.0\r\n\r\n");
  EXPECT_THAT(peer.read(), EndsWith("Content-Length: 6\r\nConnection: close\r\n\r\n"));
}

TEST(Server, AnswersAPeerThatHasFinishedWriting) {
  const Server server(loopback, echo);
  const Peer peer(server, lastGet);
  peer.finishWriting();
  EXPECT_THAT(peer.read(), StartsWith("HTTP/1.1 200"));
}

TEST(Server, InvitesABodyThatWaitsToBeAskedFor) {
  const Server server(loopback, echo);
  const Peer peer(server, "PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_THAT(peer.read("\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  peer.write("hi");
  EXPECT_THAT(peer.read("/hi"), StartsWith("HTTP/1.1 200"));
}

TEST(Server, RefusesWhatIsTooLargeWithoutWaitingForIt) {
  const Server server({.listen = loopback.listen, .maxBodyBytes = 10}, echo);
  EXPECT_THAT(Peer(server, "PUT / HTTP/1.1\r\nContent-Length: 11\r\n\r\n").read(),
              AllOf(StartsWith("HTTP/1.1 413"), HasSubstr("over 10 bytes")));
  EXPECT_THAT(Peer(server, "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n").read(),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(Peer(server, "GET / HTTP/1.1\r\nLong: " + std::string(20'000, 'x')).read(),
              StartsWith("HTTP/1.1 431"));
}

TEST(Server, RefusesWhatIsMalformed) {
  const Server server(loopback, echo);
  for (const auto* line : {"\x16\x03 hello", "GET /%4 HTTP/1.0", "GET /?a=%zz HTTP/1.0"}) {
    EXPECT_THAT(Peer(server, line + std::string("\r\n\r\n")).read(), StartsWith("HTTP/1.1 400"));
  }
}

TEST(Server, ClosesOnAPeerThatStopsHalfway) {
  const Server server({.listen = loopback.listen, .transferTimeout = 20ms}, echo);
  EXPECT_EQ(Peer(server, "GET / HT").read(), "");
  EXPECT_EQ(Peer(server, "PUT / HTTP/1.1\r\nContent-Length: 5\r\n\r\nhi").read(), "");
}

TEST(Server, ClosesAnIdleConnection) {
  const Server server({.listen = loopback.listen, .idleTimeout = 20ms}, echo);
  EXPECT_THAT(Peer(server, "GET /one HTTP/1.1\r\n\r\n").read(), EndsWith("/one"));
}

TEST(Server, Answers500ForAHandlerThatFails) {
  const std::vector<Handler> handlers{
      [](const Call&, const Respond&) { throw std::runtime_error("broken"); },
      [](const Call&, const Respond&) {},
      [](const Call&, const Respond& respond) { respond({.headers = {{"A", "b\r\nC: d"}}}); }};
  for (const auto& handler : handlers) {
    const Server server(loopback, handler);
    EXPECT_THAT(Peer(server, lastGet).read(), StartsWith("HTTP/1.1 500"));
  }
}

TEST(Server, NamesTheAddressItCannotListenOn) {
  const Server first(loopback, echo);
  for (const std::string& listen :
       {"127.0.0.1:" + std::to_string(first.port()), {"127.0.0.1"}, {"127.0.0.1:70000"}}) {
    EXPECT_THAT([&] { Server({.listen = listen}, echo); },
                testing::ThrowsMessage<std::exception>(HasSubstr(listen)));
  }
}

/// A server with room for one connection, which keeps the call to /later for the test to answer.
struct DeferredAnswer : testing::Test {
  std::promise<Respond> kept;
  std::optional<Server> server{std::in_place,
                               ServerOptions{.listen = loopback.listen, .maxConnections = 1},
                               [this](const Call& call, Respond respond) {
                                 if (call.path != "/later") return echo(call, respond);
                                 kept.set_value(std::move(respond));
                               }};
  std::optional<Peer> peer{std::in_place, *server, "GET /later HTTP/1.0\r\n\r\n"};
  Respond respond = kept.get_future().get();
};

TEST_F(DeferredAnswer, ArrivesOnceFromAnotherThread) {
  respond({.body = "first"});
  respond({.body = "second"});
  EXPECT_THAT(peer->read(), EndsWith("\r\n\r\nfirst"));
}

TEST_F(DeferredAnswer, GivesWayToANewcomerAtTheCap) {
  EXPECT_NE(Peer(*server, lastGet).read(), "");
  EXPECT_EQ(peer->read(), "");
  respond({.body = "for nobody"});
}

TEST_F(DeferredAnswer, IsDroppedOnceTheServerIsGone) {
  server.reset();
  respond({.body = "too late"});
  EXPECT_EQ(peer->read(), "");
}

}  // namespace
}  // namespace goodput::http
