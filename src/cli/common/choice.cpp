#include "cli/common/choice.hpp"

#include "activate/activation.hpp"
#include "catalog/kinds.hpp"
#include "registry/config.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {

ByKind<Spec> components_of(const Arguments& arguments) {
  ByKind<Spec> components;
  if (const auto text = arguments.value("--cudnn")) {
    components[cudnn_kind()] = Spec::require(*text, "--cudnn", cudnn_kind()->key);
  }
  for (const std::string& text : arguments.values("--with")) {
    const std::size_t equals = std::min(text.find('='), text.size());
    const ComponentKind* kind = find_kind(lowercase(text.substr(0, equals)));
    if (kind == nullptr) {
      throw Error{fmt::format("'{}' is not a kind of component; the kinds are {}", text.substr(0, equals),
                              kind_keys()),
                  Hint{"write --with KIND or --with KIND=SPEC, once for each component"}, ErrorKind::usage};
    }
    const std::size_t start =
        std::min(text.find_first_not_of('=', equals), text.size()); // pip's users type ==
    const Spec spec =
        Spec::require(equals < text.size() ? text.substr(start) : "latest", "--with " + kind->key, kind->key);
    if (const Spec& first = components.emplace(kind, spec).first->second; first.shown() != spec.shown()) {
      throw Error{fmt::format("{} is given twice, as {} and as {}", kind->key, first.shown(), spec.shown()),
                  Hint{"give one of them"}, ErrorKind::usage};
    }
  }
  return components;
}

Choices choices_of(const Arguments& arguments) {
  Choices choices{.components = components_of(arguments),
                  .libs = parse_libs(arguments.value("--libs").value_or(""))};
  if (const auto text = arguments.value("SPEC")) {
    choices.cuda = Spec::require(*text, "SPEC");
  }
  return choices;
}

Depth depth_of(const Arguments& arguments) {
  return {arguments.has("--full"), arguments.has("--bench")};
}

CheckOptions check_options(const Arguments& arguments) {
  return {arguments.has("--no-verify"), arguments.has("--force")};
}

Request chosen_request(const Invocation& call) {
  const Choices typed = choices_of(call.arguments);
  const Pin pin = current_request(call.host, call.store, typed);
  require_toolkit_for(typed, pin.request);
  std::ranges::for_each(pin.warnings, warn);
  std::ranges::for_each(read_config(call.host, call.store).warnings, warn);
  return pin.request;
}

std::optional<Selection> chosen_selection(const Invocation& call) {
  return resolve(call.host, call.store, chosen_request(call));
}

Selection required_selection(const Invocation& call) {
  return resolve_to_toolkit(call.host, call.store, chosen_request(call));
}

Launch chosen_launch(const Invocation& call) {
  Host host = call.host;
  host.environment = with_choices(host.environment, choices_of(call.arguments));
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

} // namespace cudaenv
