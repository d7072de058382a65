#include "verify/verdict.hpp"

namespace cudaenv {
namespace {

constexpr std::array<std::string_view, 5> k_names{"passed", "loaded", "inconclusive", "unrunnable", "failed"};

} // namespace

std::string_view name_of(Verdict verdict) {
  return k_names.at(static_cast<std::size_t>(verdict));
}

std::optional<Verdict> parse_verdict(std::string_view text) {
  return enum_named<Verdict>(k_names, text);
}

std::string_view Stage::status() const {
  if (skipped) {
    return "skipped";
  }
  return is_good(verdict) ? "ok" : name_of(verdict);
}

Stage skipped_stage(std::string reason, Verdict verdict) {
  return {.verdict = verdict, .skipped = true, .detail = std::move(reason)};
}

Stage stage_with(Verdict verdict, std::string detail, std::string fix) {
  return {.verdict = verdict, .detail = std::move(detail), .fix = std::move(fix)};
}

Stage stage_for(Cause cause, Verdict verdict, std::string detail, std::string fix) {
  return {.verdict = verdict, .detail = std::move(detail), .fix = std::move(fix), .cause = cause};
}

const Stage& Verification::decisive() const {
  return *std::ranges::max_element(stages, {}, [](const Stage& stage) {
    return std::pair{stage.verdict, stage.kind == Stage::Kind::identity};
  });
}

} // namespace cudaenv
