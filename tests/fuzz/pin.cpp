#include "select/pin.hpp"

#include "catalog/kinds.hpp"
#include "fuzz.hpp"
#include "select/tuning.hpp"

namespace cudaenv {
namespace {

const std::string k_origin = "/project/.cudaversion";

std::optional<Pin> parsed(std::string_view text) {
  return unless_refused(k_origin + ':', [&] { return parse_pin(text, k_origin); });
}

std::string text_of(const ByKind<Spec>& components, const ComponentKind* kind) {
  const Spec* spec = components.get(kind);
  return spec != nullptr ? spec->text : "";
}

/// An edit that sets everything.
Choices whole_edit(const char* cuda) {
  Choices edit{.cuda = Spec::parse(cuda), .libs = Libs::off};
  for (const ComponentKind* kind : library_kinds()) {
    edit.components[kind] = Spec::of({9, 1});
  }
  return edit;
}

void check_harmless(const Pin& pin) {
  std::string names = pin.request.cuda.text;
  for (const auto& [kind, spec] : pin.request.components) {
    names += spec.text;
  }
  require(is_made_of(names, "._+-"), "a pin gives names, never paths");
  for (const auto& [name, value] : pin.request.tuning) {
    require(contains(tuning_variables(), name), "a pin sets only tuning variables");
    require(is_made_of(value, "_.,:+-; "), "a value is neither a path nor code");
  }
  for (const std::string& warning : pin.warnings) {
    require(printable(warning) == warning, "a warning cannot steer a terminal");
  }
}

void check_edit(std::string_view text, const Pin& before, const Choices& edit) {
  const std::string edited = edit_pin(text, edit);
  const auto pin = parsed(edited);
  require(pin.has_value(), "an edited pin is valid");
  const Request& after = pin->request;
  require(after.cuda.text == edit.cuda->text, "an edit sets the version");
  for (const ComponentKind* kind : library_kinds()) {
    const ByKind<Spec>& deciding =
        edit.components.contains(kind) ? edit.components : before.request.components;
    require(text_of(after.components, kind) == text_of(deciding, kind),
            "an edit sets or keeps each component");
  }
  require(after.libs == (edit.libs ? edit.libs : before.request.libs), "an edit sets or keeps libs");
  require(after.tuning == before.request.tuning && after.presets == before.request.presets &&
              pin->warnings == before.warnings,
          "an edit keeps the other lines");
  require(edit_pin(edited, edit) == edited, "the same edit again changes nothing");
}

} // namespace

void check(std::string_view text) {
  const auto pin = parsed(text);
  if (!pin) {
    edit_pin(text, whole_edit("12.4")); // `local` edits first, and judges the result
    return;
  }
  check_harmless(*pin);
  check_edit(text, *pin, {Spec::parse("12.4")});
  check_edit(text, *pin, whole_edit("system"));
}

} // namespace cudaenv
