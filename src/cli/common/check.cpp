#include "cli/common/check.hpp"

#include "registry/config.hpp"
#include "verify/cache.hpp"
#include "verify/present.hpp"
#include "verify/verify.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string age_text(std::chrono::seconds age) {
  const auto seconds = age.count();
  constexpr long k_minute = 60;
  constexpr long k_hour = 60 * k_minute;
  constexpr long k_day = 24 * k_hour;
  return seconds < 2 * k_minute ? fmt::format("{} s", seconds)
         : seconds < 2 * k_hour ? fmt::format("{} min", seconds / k_minute)
         : seconds < 2 * k_day  ? fmt::format("{} h", seconds / k_hour)
                                : fmt::format("{} days", seconds / k_day);
}

Verdict check(const Invocation& call, const Selection& selection) {
  const Activation activation = activate_for_probe(call.host, call.store, selection);
  const CachedVerdict cache{call.host, call.store, activation};
  if (const auto known = cache.recall(); known && is_good(known->verdict)) {
    say(fmt::format("{} {} {} ago{}", describe(selection), name_of(known->verdict), age_text(known->age),
                    known->verdict == Verdict::passed ? " on " + known->gpu : "; " + known->cause));
    return known->verdict;
  }
  const Verification verification = [&] {
    const WaitNotice notice{selection};
    return verify(call.host, call.store, activation);
  }();
  cache.remember(verification);
  print_message(format_verification(selection, verification, Stream::messages));
  return verification.verdict();
}

} // namespace

Parameter no_verify_option() {
  return {"--no-verify", "do not run the probe first"};
}

Parameter force_option() {
  return {"--force", "go on even if the check fails"};
}

bool check_before_switch(const Invocation& call, const Selection& selection) {
  if (call.arguments.has("--no-verify") || call.host.environment.get("CUDAENV_VERIFY") == "off" ||
      !read_config(call.host, call.store).verify) {
    return false;
  }
  if (check(call, selection) == Verdict::failed && !call.arguments.has("--force")) {
    throw Error{fmt::format("{} failed its check, so nothing was changed", describe(selection)),
                Hint{"pass --force to select it anyway"}, ErrorKind::check_failed};
  }
  return true;
}

void check_on_request(const Invocation& call, const Selection& selection) {
  if (check(call, selection) == Verdict::failed) {
    throw Error{fmt::format("{} failed its check", describe(selection)),
                Hint{"leave out --verify to use it anyway"}, ErrorKind::check_failed};
  }
}

} // namespace cudaenv
