#include "doctor/trace/failures.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace cudaenv::doctor {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// A log in the loader's words.
struct Log {
  std::string text;
  int pid = 7;

  Log& line(std::string_view words) {
    text += fmt::format("{:>10}:\t{}\n", pid, words);
    return *this;
  }
  Log& asks(const std::string& name, std::string_view how) {
    return line("").line(fmt::format("file={} [0];  {} [0]", name, how)).line("  trying file=/lib/" + name);
  }
  Log& maps(const std::string& name) { return line(fmt::format("file={} [0];  generating link map", name)); }
  Log& starts(const std::string& program) {
    return asks("libc.so.6", "needed by " + program).maps("libc.so.6").line("initialize program: " + program);
  }
  Log& misses(const std::string& name) { return asks(name, "dynamically loaded by app"); }
  Log& opens(const std::string& name) { return misses(name).maps(name).line("calling init: /lib/" + name); }
  Log& drops(const std::string& name) {
    return line(fmt::format("file=/lib/{} [0];  destroying link map", name));
  }
  Log& breaks(const std::string& name, const std::string& needed) {
    return misses(name).maps(name).asks(needed, "needed by /lib/" + name).drops(name);
  }

  std::vector<TracedProcess> parsed() const {
    TraceParser parser;
    parser.feed(text);
    return parser.processes();
  }

  std::vector<std::pair<std::string, Weight>> failures(const RunFacts& facts) const {
    const TracedProcess process = parsed().back();
    std::vector<std::pair<std::string, Weight>> named;
    for (const TracedFailure& failure : failures_that_matter(process, facts)) {
      named.emplace_back(failure.load->requests.back().name, failure.weight);
    }
    return named;
  }
};

Log app() {
  return Log{}.starts("app");
}

TEST(Trace, AnExecStartsAfreshAndAForkInherits) {
  Log log = app().opens("libcudart.so.12").misses("libnone.so").starts("other").opens("libcublas.so.12");
  log.pid = 8;
  const auto processes = log.opens("libm.so.6").parsed();
  ASSERT_EQ(processes.size(), 3U);
  EXPECT_EQ(processes[0].loads.size(), 3U);
  EXPECT_EQ(processes[1].loads.size(), 2U);
  EXPECT_EQ(processes[2].program, "other");
  EXPECT_EQ(processes[2].loads.at(1).requests.front().file, "/lib/libcublas.so.12");
}

TEST(Trace, TheSearchPathLosesTheLoadersSubfolders) {
  const auto processes =
      Log{}
          .asks("libc.so.6", "needed by app")
          .line(
              " search path=/a b/glibc-hwcaps/x86-64-v3:/a b/tls/x86_64:/a b:/c/x86_64\t\t(LD_LIBRARY_PATH)")
          .line(" search path=/own\t\t(RUNPATH from file app)")
          .parsed();
  EXPECT_THAT(processes.at(0).library_path, ElementsAre("/a b", "/c/x86_64"));
}

TEST(Trace, ASymbolErrorBelongsToALoadOnlyWhileThatIsUnderWay) {
  const std::string error = "/lib/a.so: error: symbol lookup error: undefined symbol: f, version V2 (fatal)";
  const TracedProcess broken = app().misses("a.so").maps("a.so").line(error).drops("a.so").parsed().at(0);
  EXPECT_EQ(broken.loads.back().error, (SymbolError{"/lib/a.so", "f"}));
  const TracedProcess late = app().opens("a.so").line(error).parsed().at(0);
  EXPECT_FALSE(late.loads.back().error);
  EXPECT_TRUE(late.last_error);
  EXPECT_FALSE(app().line(error).line("calling fini:  [0]").parsed().at(0).last_error);
}

TEST(Trace, AnEndlessLogIsKeptWithinBounds) {
  TraceParser parser;
  const std::string piece = Log{}.misses(std::string(4000, 'x')).text;
  int fed = 0;
  for (; fed < 100'000 && !parser.is_full(); ++fed) {
    parser.feed(piece);
  }
  EXPECT_LT(fed, 10'000);
}

TEST(TracedFailures, ProbesAreNoFault) {
  const Log log =
      app().misses("libcublas.so.13").opens("libcublas.so.12").misses("libnvinfer.so.8").misses("libtbb.so");
  EXPECT_THAT(log.failures({.command_failed = true}), IsEmpty());
  EXPECT_THAT(app().misses("libcufft.so.11").failures({}), IsEmpty());
  EXPECT_THAT(never_found(log.parsed().at(0)), ElementsAre("libnvinfer.so.8"));
}

TEST(TracedFailures, AFailureIsFatalOnlyWhereAFailedCommandEnded) {
  Log log = app().misses("libcufft.so").misses("libcufft.so.11").misses("libcufft.so.10");
  EXPECT_THAT(log.failures({.command_failed = true}), ElementsAre(Pair("libcufft.so.11", Weight::fatal)));
  EXPECT_THAT(log.opens("libcurand.so.10").failures({.command_failed = true}),
              ElementsAre(Pair("libcufft.so.11", Weight::possible)));
}

TEST(TracedFailures, WhatAFrameworkNeedsMattersInARunThatSucceeded) {
  EXPECT_THAT(app().misses("libcudnn.so.8").failures({.required = {"libcudnn.so.8"}}),
              ElementsAre(Pair("libcudnn.so.8", Weight::degraded)));
}

TEST(TracedFailures, AFrameworkDoesWithoutItsModulesForAddOns) {
  const Log log = app().breaks("site-packages/cupy/cutensor.so", "libcutensor.so.2");
  EXPECT_THAT(log.failures({}), IsEmpty());
  EXPECT_THAT(log.failures({.command_failed = true, .framework_folder = "-packages/cupy"}), IsEmpty());
  EXPECT_THAT(log.failures({.command_failed = true}), ElementsAre(Pair("libcutensor.so.2", Weight::fatal)));
}

TEST(TracedFailures, AFileThatLoadsAtTheSecondAttemptIsNoFault) {
  Log log = app().breaks("ext.so", "libcublas.so.12");
  EXPECT_THAT(log.failures({}), ElementsAre(Pair("libcublas.so.12", Weight::degraded)));
  EXPECT_THAT(log.opens("libcublas.so.12").opens("ext.so").failures({.command_failed = true}), IsEmpty());
}

} // namespace
} // namespace cudaenv::doctor
