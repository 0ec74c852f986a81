#include "kube/store.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace goodput::kube {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

json::Document object(std::string_view name, std::string_view version, std::string_view value,
                      std::string_view ns = "") {
  return json::Document(fmt::format(
      R"({{"metadata": {{"namespace": "{}", "name": "{}", "resourceVersion": "{}"}}, "value": "{}"}})",
      ns, name, version, value));
}

const std::string& textOf(const Store::Object& object) {
  return *static_cast<const std::string*>(object.get());
}

Store::Object decode(json::View object) {
  if (object["value"].text() == "bad") throw std::invalid_argument("bad value");
  return std::make_shared<const std::string>(object["value"].text());
}

class StoreTest : public testing::Test {
 protected:
  void list(
      const std::string& version, const std::vector<json::Document>& items,
      const std::function<void()>& meanwhile = [] {}) {
    store.replace([&](const Store::Visitor& visit) {
      for (const auto& item : items) visit(item.root());
      meanwhile();
      return version;
    });
  }

  std::vector<std::string> values() const {
    std::vector<std::string> values;
    store.visitIfChanged(0, [&](const Store::Object& object) { values.push_back(textOf(object)); });
    return values;
  }

  int changes = 0;
  Store store{{decode, [](const auto& a, const auto& b) { return textOf(a) == textOf(b); }},
              [this] { ++changes; }};
};

TEST_F(StoreTest, AnnouncesTheFirstSyncEvenOfNothing) {
  EXPECT_FALSE(store.synced());
  list("1", {});
  EXPECT_TRUE(store.synced());
  EXPECT_EQ(changes, 1);
}

TEST_F(StoreTest, SortsByNamespaceThenName) {
  list("9",
       {object("a", "1", "3", "ml-x"), object("z", "2", "2", "ml"), object("b", "3", "1", "ml")});
  EXPECT_THAT(values(), ElementsAre("1", "2", "3"));
}

TEST_F(StoreTest, ARelistDropsWhatVanishedAndAFailedOneChangesNothing) {
  list("2", {object("a", "1", "a"), object("b", "2", "b")});
  EXPECT_ANY_THROW(list("3", {object("c", "3", "c")}, [] { throw std::runtime_error("410"); }));
  EXPECT_THAT(values(), ElementsAre("a", "b"));
  list("4", {object("b", "2", "b")});
  EXPECT_THAT(values(), ElementsAre("b"));
  EXPECT_EQ(changes, 2);
}

TEST_F(StoreTest, AnEqualValueOrABookmarkIsNoChange) {
  list("1", {object("a", "1", "same")});
  const Store::Object before = store.find("", "a");
  store.apply("MODIFIED", object("a", "2", "same").root());
  list("3", {object("a", "3", "same")});
  store.apply("BOOKMARK", object("", "4", "").root());
  EXPECT_EQ(store.find("", "a"), before);
  EXPECT_EQ(changes, 1);
  EXPECT_EQ(store.version(), "4");
}

TEST_F(StoreTest, OlderEventsDoNotUndoOurWrite) {
  list("97", {object("a", "97", "old")});
  store.accept(object("a", "100000000000000000000", "ours").root());
  store.apply("DELETED", object("a", "98", "old").root());
  store.apply("ADDED", object("a", "99", "theirs").root());
  store.accept(object("a", "100", "an earlier write").root());
  EXPECT_THAT(values(), ElementsAre("ours"));
  store.apply("MODIFIED", object("a", "100000000000000000001", "later").root());
  EXPECT_THAT(values(), ElementsAre("later"));
}

TEST_F(StoreTest, ALateReplyDoesNotBringBackWhatWasDeleted) {
  list("1", {object("a", "1", "old")});
  store.apply("DELETED", object("a", "3", "ours").root());
  store.accept(object("a", "2", "ours").root());
  EXPECT_THAT(values(), IsEmpty());
}

TEST_F(StoreTest, AWriteOutranksOnlyAListThatWasUnderWay) {
  list("5", {object("a", "5", "listed")}, [&] { store.accept(object("a", "6", "ours").root()); });
  EXPECT_THAT(values(), ElementsAre("ours"));
  list("2", {object("a", "2", "restored")});
  EXPECT_THAT(values(), ElementsAre("restored"));
}

TEST_F(StoreTest, RepliesOutOfOrderDoNotRollBackDuringARelist) {
  list("1", {});
  store.accept(object("a", "3", "second").root());
  list("3", {}, [&] {
    store.accept(object("a", "2", "first").root());
    EXPECT_THAT(values(), ElementsAre("second"));
  });
}

TEST_F(StoreTest, AnObjectThatCannotBeDecodedCostsOnlyItself) {
  list("2", {object("a", "1", "bad"), object("b", "2", "good")});
  store.apply("MODIFIED", object("b", "3", "bad").root());
  EXPECT_THAT(values(), ElementsAre("good"));
  store.apply("MODIFIED", object("a", "4", "mended").root());
  EXPECT_THAT(values(), ElementsAre("mended", "good"));
}

}  // namespace
}  // namespace goodput::kube
