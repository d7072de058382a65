#include "cli/common/choice.hpp"

#include "activate/activation.hpp"
#include "cli/common/check.hpp"
#include "registry/config.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {

Overrides overrides_of(const Arguments& arguments) {
  const auto spec = [&](const char* name) {
    const auto text = arguments.value(name);
    return text ? std::optional{Spec::require(*text, name)} : std::nullopt;
  };
  return {spec("SPEC"), spec("--cudnn"), parse_libs(arguments.value("--libs").value_or(""))};
}

Request chosen_request(const Invocation& call) {
  const Pin pin = current_request(call.host, call.store, overrides_of(call.arguments));
  std::ranges::for_each(pin.warnings, warn);
  std::ranges::for_each(read_config(call.host, call.store).warnings, warn);
  return pin.request;
}

std::optional<Selection> chosen_selection(const Invocation& call) {
  return resolve(call.host, call.store, chosen_request(call));
}

Selection required_selection(const Invocation& call) {
  return required_selection(call, chosen_request(call));
}

Selection required_selection(const Invocation& call, const Request& request) {
  if (auto selection = resolve(call.host, call.store, request)) {
    return std::move(*selection);
  }
  throw Error{
      request.origin == "system"
          ? "no toolkit is selected"
          : fmt::format("no toolkit is selected: {} leaves CUDA to the system", request.origin),
      Hint{
          "name one from 'cudaenv list', or select one with 'cudaenv use'; 'cudaenv match' says which fits"}};
}

Launch chosen_launch(const Invocation& call) {
  Host host = call.host;
  host.environment = with_overrides(host.environment, overrides_of(call.arguments));
  const bool verify = call.arguments.has("--verify");
  auto selection = verify ? required_selection(call) : chosen_selection(call);
  if (!selection) {
    return {deactivate(host.environment)};
  }
  if (verify) {
    check_on_request(call, *selection);
  }
  Activation activation = activate(host, call.store, std::move(*selection));
  std::ranges::for_each(activation.notes, say);
  return {std::move(activation.environment), std::move(activation.changes)};
}

Parameter verify_option() {
  return {"--verify", "probe the selection first, and stop if it is broken"};
}

} // namespace cudaenv
