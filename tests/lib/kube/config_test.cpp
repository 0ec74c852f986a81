#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "fixtures.h"
#include "kube/exec_plugin.h"
#include "kube/subprocess.h"
#include "support/process.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

constexpr std::string_view kPlain = R"(apiVersion: v1
current-context: dev
contexts:
- name: dev
  context:
    cluster: dev
    user: me
    namespace: ml
clusters:
- name: dev
  cluster:
    server: https://dev.test:6443/
users:
- name: me
  user:
    token: s3cret
)";

class ConfigTest : public testing::Test {
 protected:
  ConfigTest() {
    unsetenv("KUBECONFIG");
    unsetenv("KUBERNETES_SERVICE_HOST");
    setenv("HOME", folder.path().c_str(), 1);
  }
  ~ConfigTest() override { setenv("HOME", home_.c_str(), 1); }

  Config load(std::string_view text) const { return loadConfig({folder.write("config", text)}); }

  Config loadWith(std::string_view user, std::string_view cluster = "server: dev.test") const {
    return load(fmt::format(R"(current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{{}}}}}]
users: [{{name: u, user: {{{}}}}}])",
                            cluster, user));
  }

  static std::string complaint(const std::function<void()>& call) {
    return errorOf<ConfigError>(call).what();
  }

  test::TempDir folder;

 private:
  std::string home_ = std::getenv("HOME") != nullptr ? std::getenv("HOME") : "";
};

TEST_F(ConfigTest, ReadsAFileHoweverItWasSaved) {
  std::string windows = "\xEF\xBB\xBF";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : kPlain) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    utf16 += {letter, '\0'};
  }
  const std::string json =
      "{\r\n\t\"current-context\": \"dev\",\r\n\t\"preferences\": null,\r\n\t"
      R"("contexts":[{"name":"dev","context":{"cluster":"dev","user":"me","namespace":"ml"}}],
         "clusters":[{"name":"dev","cluster":{"server":"https:\/\/dev.test:6443"}}],
         "users":[{"name":"me","user":{"token":"s3cret","exec":null}}]})";
  for (const std::string& text : {std::string(kPlain), windows, utf16, json}) {
    const Config config = load(text);
    EXPECT_EQ(config.server, "https://dev.test:6443");
    EXPECT_EQ(config.defaultNamespace, "ml");
    EXPECT_EQ(config.token, "s3cret");
  }
}

TEST_F(ConfigTest, MergesKubeconfigWithTheFirstWinningAndPathsRelativeToTheirOwnFile) {
  const auto first = folder.write("a/config", "users: [{name: me, user: {tokenFile: token}}]");
  const auto second = folder.write("b/config", R"(
contexts: [{name: prod, context: {cluster: prod}}]
clusters: [{name: prod, cluster: {server: prod.test, certificate-authority: pki/ca.crt}}])");
  const auto list = fmt::format("{}::{}:{}:{}:{}", folder / "absent", folder.write("empty", ""),
                                first, second, folder.write("config", kPlain));
  setenv("KUBECONFIG", list.c_str(), 1);

  EXPECT_EQ(loadConfig().tokenFile, folder / "a/token");
  EXPECT_EQ(loadConfig().token, "");
  const Config prod = loadConfig({.context = "prod"});
  EXPECT_EQ(prod.server, "https://prod.test");
  EXPECT_EQ(prod.caFile, folder / "b/pki/ca.crt");
  EXPECT_EQ(prod.defaultNamespace, "default");
}

TEST_F(ConfigTest, PrefersTheFlagThenKubeconfigThenThePodThenHome) {
  const ConfigSource source{.serviceAccountFolder = folder / "account"};
  EXPECT_THAT(complaint([&] { loadConfig(source); }), HasSubstr("pass --kubeconfig"));
  setenv("KUBERNETES_SERVICE_HOST", "fd00::1", 1);
  setenv("KUBERNETES_SERVICE_PORT", "8443", 1);
  EXPECT_THAT(complaint([&] { loadConfig(source); }), HasSubstr("no service account token"));

  folder.write(".kube/config", kPlain);
  EXPECT_EQ(loadConfig(source).server, "https://dev.test:6443");

  folder.write("account/token", "t");
  folder.write("account/namespace", "goodput\n");
  const Config pod = loadConfig(source);
  EXPECT_EQ(pod.server, "https://[fd00::1]:8443");
  EXPECT_EQ(pod.defaultNamespace, "goodput");
  EXPECT_EQ(pod.tokenFile, folder / "account/token");
  EXPECT_EQ(pod.caFile, folder / "account/ca.crt");

  setenv("KUBECONFIG", (folder / ".kube/config").c_str(), 1);
  EXPECT_EQ(loadConfig(source).server, "https://dev.test:6443");
  EXPECT_EQ(loadWith("", "server: flag.test").server, "https://flag.test");
}

TEST_F(ConfigTest, ReadsInlineDataTlsSettingsAndImpersonation) {
  const Config config = loadWith(
      "as: jo, as-groups: [ops], as-user-extra: {a/b: [c]}",
      "server: dev.test, certificate-authority-data: LS0tLS1CRUdJTiB4, certificate-authority: x, "
      "tls-server-name: api.test, proxy-url: 'socks5://proxy.test'");
  EXPECT_EQ(config.tls.caPem, "-----BEGIN x");
  EXPECT_EQ(config.caFile, "");
  EXPECT_EQ(config.tls.serverName, "api.test");
  EXPECT_EQ(config.proxyUrl, "socks5://proxy.test");
  EXPECT_THAT(config.impersonation,
              ElementsAre(Pair("Impersonate-User", "jo"), Pair("Impersonate-Group", "ops"),
                          Pair("Impersonate-Extra-a%2Fb", "c")));
  EXPECT_TRUE(loadWith("", "server: dev.test, insecure-skip-tls-verify: true").tls.insecure);
}

TEST_F(ConfigTest, KeepsCredentialsOffPlainHttp) {
  EXPECT_EQ(loadWith("token: s3cret", "server: 'http://dev.test'").token, "");
}

TEST_F(ConfigTest, NamesTheCauseInOneLineWithoutTheSecret) {
  const std::pair<std::function<void()>, const char*> cases[] = {
      {[&] { loadConfig({folder / "absent"}); }, "No such file"},
      {[&] { loadConfig({folder.path()}); }, "Is a directory"},
      {[&] { load(std::string(17 << 20, ' ')); }, "larger than 16 MiB"},
      {[&] { load("a: b\ntoken: \"s3cret\\q\""); }, "line 2: not valid YAML"},
      {[&] { load(std::string(100'000, '[')); }, "not valid YAML"},
      {[&] { load("s3cret"); }, "not a kubeconfig"},
      {[&] { load(""); }, "no current-context"},
      {[&] { loadConfig({folder.write("config", kPlain), "prod"}); }, "\"prod\"; it has [dev]"},
      {[&] { loadWith("token: [s3cret]"); }, "line 4: token must be text"},
      {[&] { loadWith("", ""); }, "has no server"},
      {[&] { loadWith("client-key-data: s3cret"); }, "client-key-data is not PEM"},
      {[&] { loadWith("client-key: k"); }, "must be given together"},
      {[&] { loadWith("auth-provider: {name: gcp}"); }, "use an exec plugin"},
      {[&] { loadWith("exec: {command: x, apiVersion: v0}"); }, "apiVersion must be"},
      {[&] { Client(loadWith("tokenFile: absent")); }, "cannot read"},
      {[&] { loadWith("", "server: a, insecure-skip-tls-verify: true, certificate-authority: b"); },
       "cannot go with"}};
  for (const auto& [call, cause] : cases) {
    EXPECT_THAT(complaint(call),
                AllOf(HasSubstr(cause), Not(HasSubstr("s3cret")), Not(HasSubstr("\n"))));
  }
}

class PluginTest : public ConfigTest {
 protected:
  ExecCredential runScript(std::string_view script) const {
    return runExecPlugin({.exec = ExecPlugin{.apiVersion = "client.authentication.k8s.io/v1",
                                             .command = "sh",
                                             .args = {"-c", std::string(script)}}},
                         {});
  }
};

TEST_F(PluginTest, GetsItsArgumentsEnvironmentAndClusterInfo) {
  const std::string script = folder.write("bin/login", R"(#!/bin/sh
printf %s "$KUBERNETES_EXEC_INFO" > "$HOME/info"
printf '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential",
  "status": {"token": "%s in %s", "expirationTimestamp": "1970-01-01T00:01:00Z"}}' "$1" "$ZONE")");
  test::run({"chmod", "+x", script}).checked();
  const ExecCredential credential = runExecPlugin(
      loadWith(R"(exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: ./bin/login,
                  args: ['$a b'], env: [{name: ZONE, value: west}], provideClusterInfo: true,
                  interactiveMode: Never})",
               R"(server: dev.test, certificate-authority-data: LS0tLS1CRUdJTiB4, extensions: [
                  {name: client.authentication.k8s.io/exec, extension: {ids: [7, '7', x]}}])"),
      {});
  EXPECT_EQ(credential.token, "$a b in west");
  EXPECT_EQ(credential.expiry, Time(1min));
  EXPECT_EQ(json::Document(test::readFile(folder / "info"))["spec"].dump(),
            R"({"cluster":{"certificate-authority-data":"LS0tLS1CRUdJTiB4",)"
            R"("config":{"ids":[7,"7","x"]},"server":"https://dev.test"},"interactive":false})");
}

TEST_F(PluginTest, FailsWithTheCauseAndNeverItsOutput) {
  const std::pair<const char*, const char*> cases[] = {
      {"echo s3cret; exit 3", "exited with status 3"},
      {"echo s3cret", "not JSON"},
      {"yes s3cret", "more than 1 MiB"},
      {R"(echo '{"kind": "ExecCredential", "apiVersion": "s3cret"}')", "did not print"},
      {R"(echo '{"kind": "ExecCredential", "apiVersion": "client.authentication.k8s.io/v1",
                 "status": {"clientKeyData": "s3cret"}}')",
       "a certificate with its key"}};
  for (const auto& [script, cause] : cases) {
    EXPECT_THAT(complaint([this, text = script] { runScript(text); }),
                AllOf(HasSubstr(cause), Not(HasSubstr("s3cret"))));
  }
}

TEST_F(PluginTest, ShowsTheInstallHintWhenItIsMissing) {
  const Config config{.exec = ExecPlugin{.command = folder / "absent", .installHint = "Get it"}};
  EXPECT_THAT(complaint([&] { runExecPlugin(config, {}); }),
              HasSubstr("No such file or directory. Get it"));
}

TEST(Subprocess, IsKilledWhenItHangsOrWeStop) {
  using testing::ThrowsMessage;
  const Command command{.words = {"sleep", "3600"}, .timeout = 0s};
  EXPECT_THAT([&] { outputOf(command, {}); }, ThrowsMessage<std::exception>(HasSubstr("longer")));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT([&] { outputOf(command, stop.get_token()); },
              ThrowsMessage<std::exception>(HasSubstr("cancelled")));
}

}  // namespace
}  // namespace goodput::kube
