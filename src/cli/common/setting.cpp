#include "cli/common/setting.hpp"

#include "cli/common/check.hpp"
#include "cli/common/choice.hpp"
#include "select/resolve.hpp"
#include "util/json.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string portable_text(const Spec& typed, const Version& version, const std::string& name) {
  const bool says_more = typed.kind == Spec::Kind::version && typed.version.size() > 2 &&
                         (typed.text != name || version.starts_with(typed.version));
  return says_more ? typed.shown() : version.series().text();
}

Request request_after(const Path& file, const PinEdit& edit) {
  return parse_pin(edit_pin(read_file(file, k_pin_limit).value_or(""), edit), file).request;
}

} // namespace

std::vector<Parameter> setting_parameters() {
  return {spec_parameter(),   cudnn_option(), libs_option(), {"--unset", "remove the setting"},
          no_verify_option(), force_option(), json_option()};
}

bool asks_for_setting(const Arguments& arguments) {
  for (const char* name : {"SPEC", "--cudnn", "--libs"}) {
    require_at_most_one(arguments, {name, "--unset", "--json"});
  }
  return !arguments.has("SPEC") && !arguments.has("--cudnn") && !arguments.has("--libs") &&
         !arguments.has("--unset");
}

Exit print_setting(const Invocation& call, const Overrides& setting, const std::string& origin,
                   const Error& none) {
  const auto shown = [](const std::optional<Spec>& spec) { return spec ? Json(spec->shown()) : Json(); };
  if (call.arguments.has("--json")) {
    print_json({{"cuda", shown(setting.cuda)},
                {"cudnn", shown(setting.cudnn)},
                {"libs", setting.libs ? Json(name_of(*setting.libs)) : Json()},
                {"origin", setting.cuda ? Json(origin) : Json()}});
    return Exit::done;
  }
  if (!setting.cuda) {
    throw none;
  }
  print(fmt::format("{}\n{}{}", setting.cuda->shown(),
                    setting.cudnn ? fmt::format("cudnn {}\n", setting.cudnn->shown()) : "",
                    setting.libs ? fmt::format("libs {}\n", name_of(*setting.libs)) : ""));
  return Exit::done;
}

Overrides setting_in(const Path& file) {
  const auto pin = read_pin(file);
  return pin ? Overrides{pin->request.cuda, pin->request.cudnn, pin->request.libs} : Overrides{};
}

PinEdit checked_edit(const Invocation& call, const Path& file, Spelling spelling) {
  Overrides typed = overrides_of(call.arguments);
  if (!typed.cuda) {
    typed.cuda = setting_in(file).cuda;
  }
  if (!typed.cuda) {
    throw Error{fmt::format("{} sets no version yet", file.string()), Hint{"give one, such as 12.4"},
                ErrorKind::usage};
  }
  PinEdit edit{typed.cuda->text, typed.cudnn ? std::optional{typed.cudnn->text} : std::nullopt,
               call.arguments.value("--libs")};
  Request request = request_after(file, edit);
  request.origin = typed.cudnn || !request.cudnn ? "the command line" : request.origin;
  auto selection = resolve(call.host, call.store, request);
  if (!selection) {
    return edit;
  }

  if (spelling == Spelling::portable) {
    const Toolkit meant = selection->toolkit;
    edit.cuda = portable_text(*typed.cuda, meant.version, meant.name);
    if (const auto& cudnn = selection->cudnn; typed.cudnn && cudnn) {
      edit.cudnn = portable_text(*typed.cudnn, cudnn->version, cudnn->name);
    }
    selection = resolve(call.host, call.store, request_after(file, edit));
    if (selection->toolkit.name != meant.name) {
      warn(fmt::format("a pin names a version, and on this machine {} means {}, not {}", edit.cuda,
                       selection->toolkit.name, meant.name));
    }
  } else if (typed.cuda->text != selection->toolkit.name) {
    edit.cuda = typed.cuda->shown();
  }
  check_before_switch(call, *selection);
  return edit;
}

} // namespace cudaenv
