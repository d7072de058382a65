#include "ops/sync_plan.hpp"

#include "project/formats/readers.hpp"
#include "select/pin.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

Needs needs_of(std::string requirements, bool compiles = false) {
  Needs needs = weigh_files({read_project_file({"requirements.txt", std::move(requirements)},
                                               ProjectFormat::requirements, {}, {})});
  if (compiles) {
    needs.compiles = Citation{"op.cu"};
  }
  return needs;
}

Request pin_of(std::string_view text) {
  return parse_pin(text, "the pin").request;
}

std::string least(const Needs& needs, const MatchQuestion& machine = {},
                  const std::vector<Version>& installed = {}) {
  return why_no_pin(needs) ? "none" : edit_pin("", least_pin(needs, machine, installed).value());
}

TEST(SyncPlan, TakesTheLeastThatServes) {
  EXPECT_EQ(least(needs_of("torch==2.5.1")), "wheels\n");
  EXPECT_EQ(least(needs_of("torch==2.5.1", true)), "12.4\ncudnn none\n");
  EXPECT_EQ(least(needs_of("torch==2.5.1\ndeepspeed")), "12.4\ncudnn none\n");
  EXPECT_EQ(least(needs_of("jax[cuda12]==0.4.35")), "wheels\n");
  EXPECT_EQ(least(needs_of("tensorflow==2.4.0")), "11.0\ncudnn 8.0\n");
  EXPECT_EQ(least(needs_of("tensorflow==2.13.1\nnvidia-cudnn-cu11==8.6.0.163")), "11.8\ncudnn none\n");
  EXPECT_EQ(least(needs_of("torch==1.12.1+cu113")), "none");
  EXPECT_EQ(least(needs_of("torch==1.12.1+cu113", true)), "11.3\ncudnn none\n");
  EXPECT_EQ(least(needs_of("numpy")), "none");
}

TEST(SyncPlan, OnlyWheelsSpareTheLibraries) {
  EXPECT_EQ(profile_for(needs_of("torch==2.5.1", true)), Profile::minimal);
  EXPECT_EQ(profile_for(needs_of("torch==1.12.1+cu113", true)), Profile::standard);
  EXPECT_EQ(profile_for(needs_of("cupy-cuda12x")), Profile::standard);
}

TEST(SyncPlan, TheMachineChoosesOnlyWhatTheFilesLeaveOpen) {
  const MatchQuestion machine{.driver = Version{535, 104}};
  EXPECT_EQ(least(needs_of("cupy-cuda12x"), machine), "12.2\n");
  EXPECT_EQ(least(needs_of("cupy-cuda12x"), machine, {{11, 8}, {12, 1}}), "12.1\n");
  EXPECT_EQ(least(needs_of("cupy-cuda13x"), machine).substr(0, 3), "13.");
  EXPECT_EQ(least(needs_of("torch==2.11.0", true), machine, {{12, 1}}), "13.0\ncudnn none\n");
}

TEST(SyncPlan, TheEnvironmentSettlesAGuessAndNotAStatedVersion) {
  const EnvironmentFacts installed{.wheels = {12, 1}};
  EXPECT_EQ(with_environment(needs_of("torch"), installed).cuda, Version(12, 1));
  EXPECT_EQ(with_environment(needs_of("torch==2.5.1"), installed).cuda, Version(12, 4));
  EXPECT_EQ(with_environment(needs_of("torch==2.5.1\ntorch==2.5.1+cu121; extra == 'old'"), installed).cuda,
            Version(12, 1));
  EXPECT_EQ(least(with_environment(needs_of("numpy"), installed)), "wheels\n");
  EXPECT_EQ(least(with_environment(needs_of("tensorflow==2.13.1"), installed)), "11.8\ncudnn 8.6\n");
}

TEST(SyncPlan, APinFallsShortOnlyOfWhatTheFilesDemand) {
  struct Case {
    const char* pin;
    const char* requirements;
    bool agrees;
  };
  for (const auto& [pin, requirements, agrees] : std::vector<Case>{
           {"12.4.1", "torch==2.5.1", true},
           {"12", "torch==2.5.1", true},
           {"12.1", "torch==2.5.1", false},
           {"12.1", "jax[cuda12]", true},
           {"11.8", "jax[cuda12]", false},
           {"11.4", "tensorflow==2.10.0", true},
           {"11.4", "tensorflow==2.4.0", false},
           {"wheels", "torch", true},
           {"wheels", "torch\nflash-attn", false},
           {"wheels", "tensorflow==2.13.1", false},
           {"9.0", "numpy", true},
       }) {
    EXPECT_EQ(!shortfall(pin_of(pin), needs_of(requirements)), agrees) << pin << " for " << requirements;
  }
}

TEST(SyncPlan, AnUpdateKeepsWhatAlreadySaysAsMuch) {
  const auto updated = [](const char* pin, const Needs& needs) {
    return edit_pin(pin, edit_towards(pin_of(pin), least_pin(needs, {}, {}).value(), needs));
  };
  EXPECT_EQ(updated("12.4.1\ncudnn none\n", needs_of("torch==2.5.1", true)), "12.4.1\ncudnn none\n");
  EXPECT_EQ(updated("11.8\ncudnn 8.9\ngcc 11\n", needs_of("torch==2.5.1")), "wheels\ncudnn none\ngcc 11\n");
  EXPECT_EQ(updated("11.0.3\ncudnn 8.0.5\n", needs_of("tensorflow==2.4.0")), "11.0.3\ncudnn 8.0.5\n");
}

} // namespace
} // namespace cudaenv
