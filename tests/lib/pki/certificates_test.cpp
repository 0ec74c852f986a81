#include "pki/certificates.h"

#include <gmock/gmock.h>

#include "support/process.h"

namespace goodput::pki {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

const Time kStart = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);
const std::vector<std::string> kHosts{"a.example", "b.example"};

Identity madeAt(Time time) { return renewed({}, kHosts, time); }

/// The verdict of OpenSSL's own program.
bool accepts(const std::string& ca, const Identity& identity, Time time,
             const std::string& host = "b.example") {
  const test::TempDir files{{"ca", ca}};
  return test::run(
             {"openssl", "verify", "-x509_strict", "-purpose", "sslserver", "-CAfile", files / "ca",
              "-verify_hostname", host, "-attime", std::to_string(time.time_since_epoch() / 1s)},
             identity.server.certificate)
      .ok();
}

TEST(Renewal, ANewCertificateServesItsHostsAloneEvenToAClientWhoseClockIsBehind) {
  const Identity made = madeAt(kStart);
  EXPECT_TRUE(matches(made.server));
  EXPECT_TRUE(accepts(made.ca.certificate, made, kStart, "a.example"));
  EXPECT_TRUE(accepts(made.ca.certificate, made, kStart - 59min));
  EXPECT_FALSE(accepts(made.ca.certificate, made, kStart, "c.example"));
  EXPECT_FALSE(accepts(made.ca.certificate, made, kStart + days(366)));
  EXPECT_FALSE(accepts(madeAt(kStart).ca.certificate, made, kStart));
}

TEST(Renewal, TheServerGetsANewKeyAfterEightMonthsAndTheCaStays) {
  const Identity made = madeAt(kStart);
  EXPECT_EQ(renewed(made, kHosts, kStart + days(243)), made);
  const Identity next = renewed(made, kHosts, kStart + days(244));
  EXPECT_EQ(next.ca, made.ca);
  EXPECT_NE(next.server.key, made.server.key);
  EXPECT_TRUE(accepts(made.ca.certificate, next, kStart + days(600)));
}

TEST(Renewal, AClientThatKeepsTheFormerCaAcceptsWhatTheRenewedOneSigns) {
  const Identity made = madeAt(kStart);
  const Time later = kStart + days(7 * 365);
  const Identity next = renewed(made, kHosts, later);
  EXPECT_NE(next.ca.certificate, made.ca.certificate);
  EXPECT_TRUE(accepts(made.ca.certificate, next, later));
  EXPECT_TRUE(accepts(next.ca.certificate, next, later));
}

TEST(Renewal, WhateverIsUnusableIsReplaced) {
  const Identity good = madeAt(kStart);
  const Identity other = madeAt(kStart);
  const std::vector<Identity> cases{
      {good.ca, other.server},
      {good.ca, {good.server.certificate, other.server.key}},
      {good.ca, {good.server.certificate.substr(0, 200), good.server.key}},
      {{good.ca.certificate, ""}, good.server},
      {{"hello", good.ca.key}, good.server},
      renewed({}, {"a.example"}, kStart),
      madeAt(kStart + days(1)),
      madeAt(kStart - days(5000))};
  for (const Identity& stored : cases) {
    const Identity next = renewed(stored, kHosts, kStart);
    EXPECT_TRUE(matches(next.server) && accepts(next.ca.certificate, next, kStart))
        << "case " << &stored - cases.data();
    EXPECT_EQ(renewed(next, kHosts, kStart), next);
  }
}

TEST(TrustBundle, ReplicasUnderTwoCasAgreeOnBothForAnHour) {
  const std::string former = madeAt(kStart - days(100)).ca.certificate;
  const std::string fresh = madeAt(kStart - days(50)).ca.certificate;
  EXPECT_EQ(trustBundle("", former, 0min), former);
  EXPECT_EQ(trustBundle(former, fresh, days(9)), former + fresh);
  for (const std::string& ca : {former, fresh}) {
    EXPECT_EQ(trustBundle(former + fresh, ca, 59min), former + fresh);
  }
  EXPECT_EQ(trustBundle(former + fresh, fresh, 61min), fresh);
}

TEST(TrustBundle, TextThatHoldsTheRightCasStaysAndOtherTextGoes) {
  const std::string ca = madeAt(kStart).ca.certificate;
  EXPECT_EQ(trustBundle("# Ours\n" + ca, ca, days(1)), "# Ours\n" + ca);
  EXPECT_EQ(trustBundle("hello", ca, 0min), ca);
  EXPECT_THROW(trustBundle(ca, "hello", 0min), std::runtime_error);
}

TEST(TrustBundle, AKeyInTheCasFileIsNotPublished) {
  const KeyPair ca = madeAt(kStart).ca;
  EXPECT_EQ(trustBundle("", ca.key + ca.certificate, 0min), ca.certificate);
}

}  // namespace
}  // namespace goodput::pki
