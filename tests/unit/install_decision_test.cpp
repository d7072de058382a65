#include "ops/install_decision.hpp"

#include "catalog/kinds.hpp"
#include "select/pin.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

/// As if the pin's lines had been typed.
InstallRequest typed(std::string_view pin, std::optional<SourceId> source = {}) {
  const Request request = parse_pin(pin, "the pin").request;
  return {request, {request.cuda, request.components}, source};
}

TEST(InstallDecision, AToolkitIsFetchedAgainOnlyForWhatWasAskedOfIt) {
  struct Case {
    const char* words;
    std::optional<SourceId> source;
    bool has_compiler;
    bool will_do;
  };
  for (const Case& one : std::vector<Case>{{"12.4", {}, true, true},
                                           {"12.4", {}, false, false},
                                           {"12", {}, true, false},
                                           {"12.4", SourceId::conda, true, false},
                                           {"12.4\ncudnn 9", SourceId::conda, true, false},
                                           {"12.4\nnccl none", SourceId::conda, true, false},
                                           {"12.4\nnccl 2.21", SourceId::conda, false, true},
                                           {"12.4\ncutensor 2", SourceId::conda, true, true}}) {
    EXPECT_EQ(toolkit_will_do(typed(one.words, one.source), {.compiler = one.has_compiler}), one.will_do)
        << one.words;
  }
}

TEST(InstallDecision, AnyToolkitMeetsAPinUnlessAProfileIsGiven) {
  InstallRequest asked{.request = typed("12").request};
  EXPECT_TRUE(toolkit_will_do(asked, {}));
  asked.profile = Profile::full;
  EXPECT_FALSE(toolkit_will_do(asked, {}));
}

TEST(InstallDecision, AnOpenEndedComponentIsFetchedIfAnySourceHasIt) {
  const InstallRequest asked = typed("12.4\ncudnn 9.1\nnccl latest\ntensorrt latest\ncutensor 2.6");
  EXPECT_FALSE(component_will_do(asked, find_kind("nccl"), true));
  EXPECT_TRUE(component_will_do(asked, find_kind("tensorrt"), true));
  EXPECT_TRUE(component_will_do(asked, find_kind("cutensor"), false));
  EXPECT_TRUE(component_will_do(asked, cudnn_kind(), true));
  EXPECT_FALSE(component_will_do(asked, cudnn_kind(), false));
}

TEST(Receipt, KeepsThePlanButNotHowThisHostGotIt) {
  const PlannedItem item{
      .kind = find_kind("nccl"),
      .version = {2, 21, 5},
      .built_for = *Version::parse("12"),
      .source = SourceId::conda,
      .artifacts = {
          {.package = "nccl", .name = "nccl.conda", .sha256 = "ab", .size = 7, .url = "file:///mirror"}}};
  const std::string text = Json(receipt_members(item)).dump();
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("mirror")));
  const PlannedItem read = item_from_receipt(Json::parse(text).value_or(Json{}));
  EXPECT_EQ(std::tie(read.kind, read.version, read.built_for, read.source),
            std::tie(item.kind, item.version, item.built_for, item.source));
  ASSERT_EQ(read.artifacts.size(), 1);
  EXPECT_EQ(read.artifacts.front().sha256, "ab");
}

} // namespace
} // namespace cudaenv
