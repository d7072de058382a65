#include "catalog/match.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace cudaenv {
namespace {

struct Case {
  const char* frameworks;
  const char* driver;
  const char* gpu;
  const char* answer;
};

std::string answer_to(const Case& asked) {
  MatchQuestion question{.driver = Version::parse(asked.driver).value_or(Version{})};
  for (const std::string& requirement : split(asked.frameworks, ' ')) {
    question.frameworks.push_back(parse_requirement(requirement));
  }
  if (const auto capability = Version::parse(asked.gpu)) {
    question.capabilities.push_back(*capability);
  }
  const Match match = find_match(question);
  if (match.outcome != Match::Outcome::fits) {
    return match.outcome == Match::Outcome::clash ? "clash" : "unknown";
  }
  return fmt::format("{} {}{}", match.cuda.text(), match.cudnn.text(),
                     match.needs_toolkit ? "" : " in wheels");
}

TEST(Match, SuitsTheFrameworksTheDriverAndTheGpu) {
  for (const Case& asked : std::vector<Case>{{"tensorflow==2.4.0", "", "", "11.0 8.0"},
                                             {"tensorflow==2.10", "550", "8.6", "11.2 8.1"},
                                             {"tensorflow==2.10", "418", "7.5", "clash"},
                                             {"tensorflow==2.4 tensorflow==2.15", "", "", "clash"},
                                             {"torch==2.5.1+cu124", "550", "8.0", "12.4 9.1 in wheels"},
                                             {"torch==2.5.1+cu124", "470", "8.0", "clash"},
                                             {"torch==9.9", "", "", "unknown"},
                                             {"", "470", "3.5", "11.4 8.8"},
                                             {"", "535", "7.0", "12.2 9.10"},
                                             {"", "", "99.0", "unknown"}}) {
    EXPECT_EQ(answer_to(asked), asked.answer) << asked.frameworks << ' ' << asked.driver << ' ' << asked.gpu;
  }
}

} // namespace
} // namespace cudaenv
