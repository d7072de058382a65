#include "cli/command.hpp"

#include "catalog/kinds.hpp"

#include <fmt/format.h>

namespace cudaenv {

Parameter spec_parameter() {
  return {"SPEC", "a version such as 12.4, a name from 'list', 'latest' or 'system'", "", Offer::specs};
}

Parameter cudnn_option() {
  return {"--cudnn", "the cuDNN to go with it: a version, a name or 'none'", "SPEC", Offer::cudnns};
}

Parameter with_option() {
  return {"--with",
          "a component to go with it, and its version, name or 'none': " + kind_keys(),
          "KIND[=SPEC]",
          Offer::components,
          {},
          Parameter::Count::many};
}

Parameter verify_option() {
  return {"--verify", "probe the selection first, and stop if it is broken"};
}

Parameter no_verify_option() {
  return {"--no-verify", "do not run the probe first"};
}

Parameter force_option() {
  return {"--force", "go on even if the check fails"};
}

Parameter libs_option() {
  return {"--libs",
          "which library folders go on LD_LIBRARY_PATH",
          "MODE",
          Offer::nothing,
          {"auto", "toolkit", "off"}};
}

Parameter json_option() {
  return {"--json", "print one JSON object"};
}

Parameter yes_option() {
  return {.name = "--yes", .help = "answer yes to every question", .short_name = "-y"};
}

void require_at_most_one(const Arguments& arguments, const Strings& names) {
  Strings given = names;
  std::erase_if(given, [&](const std::string& name) { return !arguments.has(name); });
  if (given.size() > 1) {
    throw Error{fmt::format("{} do not go together", join(given, " and ")), Hint{"give one of them"},
                ErrorKind::usage};
  }
}

} // namespace cudaenv
