#include "select/pin.hpp"

#include "catalog/kinds.hpp"
#include "model/spec_mistakes.hpp"
#include "select/pin_line.hpp"
#include "select/tuning.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

#include <map>

namespace cudaenv {
namespace {

constexpr std::size_t k_most_warnings = 5;

/// A bounded piece of a stranger's text, for a message.
std::string excerpt(std::string_view text) {
  constexpr std::size_t k_longest = 60;
  return printable(text.substr(0, k_longest)) + (text.size() > k_longest ? "..." : "");
}

class Reader {
public:
  explicit Reader(const std::string& origin) { m_pin.request.origin = {Origin::Kind::file, origin}; }

  void read(const PinLine& line) {
    ++m_number;
    if (line.key == "cuda") {
      m_pin.request.cuda = read_spec(line, Spec::Kind::none);
    } else if (const ComponentKind* kind = find_kind(line.key)) {
      m_pin.request.components[kind] = read_spec(line, Spec::Kind::system);
    } else if (line.key == "libs") {
      read_libs(require(line.key, line.value));
    } else if (line.key == "preset") {
      read_preset(lowercase(require(line.key, line.value)));
    } else if (line.key == "env") {
      read_variable(require(line.key, line.value));
    } else if (!line.key.empty()) {
      ignore(fmt::format("the unknown key '{}'; the kinds of components are {}", excerpt(line.key),
                         kind_keys()));
      note_likely_toolkit(line);
    }
  }

  Pin finish() {
    if (!m_seen.contains("cuda")) {
      if (m_misnamed_toolkit) {
        throw Error{*m_misnamed_toolkit};
      }
      m_number = 1;
      fail("there is no CUDA version", "add a line such as 12.4");
    }
    return std::move(m_pin);
  }

private:
  std::string at(std::string_view message) const {
    return fmt::format("{}:{}: {}", m_pin.request.origin.name, m_number, message);
  }

  [[noreturn]] void fail(std::string_view cause, std::string_view cure) const {
    throw Error{at(cause), Hint{std::string{cure}}};
  }

  void ignore(std::string_view what) {
    if (m_pin.warnings.size() < k_most_warnings) {
      m_pin.warnings.push_back(at(fmt::format("ignoring {}", what)));
    }
  }

  /// Lines such as CUDA_VERSION=12.4 are copied from Dockerfiles and environment files.
  void note_likely_toolkit(const PinLine& line) {
    const std::string words = lowercase(line.content);
    const auto is_named = [&](const ComponentKind* kind) { return contains_text(words, kind->key); };
    const auto version = version_within(line.value);
    if (version &&
        (contains_text(words, "cuda") || contains_text(words, "toolkit") || line.key == "version") &&
        std::ranges::none_of(library_kinds(), is_named)) {
      m_misnamed_toolkit =
          Error{at(fmt::format("there is no CUDA version, because '{}' has the unknown key '{}'",
                               excerpt(line.content), excerpt(line.key))),
                Hint{fmt::format("write {} alone on that line", version->text())}};
    }
  }

  std::string_view require(std::string_view key, std::string_view value) const {
    if (value.empty()) {
      fail(fmt::format("'{}' has no value", key), "give one, or delete the line; see 'man cudaversion'");
    }
    return value;
  }

  Spec read_spec(const PinLine& line, Spec::Kind forbidden) {
    const auto spec = Spec::parse(require(line.key, line.value), line.key == "cuda" ? "" : line.key);
    if (const auto mistake = spec ? std::nullopt : find_spec_mistake(line.value)) {
      fail(fmt::format("'{}' {}", excerpt(line.value), mistake->cause), mistake->cure);
    }
    if (!spec || spec->kind == forbidden) {
      fail(fmt::format("'{}' is not a version or a name", excerpt(line.value)),
           contains(line.value, '/')
               ? "a pin never names a path: run 'cudaenv add PATH' and write its version"
               : "write one setting a line, such as 12.4 and then cudnn 9");
    }
    refuse_other_value(line.key, spec->shown());
    return *spec;
  }

  void read_libs(std::string_view value) {
    m_pin.request.libs = parse_libs(value);
    if (!m_pin.request.libs) {
      fail(fmt::format("'{}' is not a value for libs", excerpt(value)), "write auto, toolkit or off");
    }
    refuse_other_value("libs", std::string{value});
  }

  void refuse_other_value(const std::string& key, const std::string& value) {
    if (const auto [first, fresh] = m_seen.emplace(key, value); first->second != value) {
      fail(fmt::format("{} is given twice, as {} and as {}", key, first->second, value), "keep one of them");
    }
  }

  void read_preset(const std::string& name) {
    if (!preset_variables(name)) {
      ignore(fmt::format("the unknown preset '{}'; 'man cudaversion' lists them", excerpt(name)));
    } else if (!contains(m_pin.request.presets, name)) {
      m_pin.request.presets.push_back(name);
    }
  }

  void read_variable(std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      fail(fmt::format("'{}' has no '='", excerpt(assignment)), "write env NAME=VALUE");
    }
    const std::string name{trim(assignment.substr(0, equals))};
    const std::string_view value = unquoted(trim(assignment.substr(equals + 1)));
    if (!contains(tuning_variables(), name)) {
      ignore(fmt::format("{}, which is not a tuning variable that a pin may set", excerpt(name)));
      return;
    }
    if (!is_tuning_value(name, value)) {
      fail(fmt::format("'{}' is not a plain value for {}", excerpt(value), name),
           "use letters, digits and _ . , : + -");
    }
    std::erase_if(m_pin.request.tuning, [&](const Variable& variable) { return variable.first == name; });
    m_pin.request.tuning.emplace_back(name, value);
  }

  Pin m_pin;
  std::optional<Error> m_misnamed_toolkit; ///< what to say if no other line names one
  int m_number = 0;
  std::map<std::string, std::string> m_seen;
};

} // namespace

Pin parse_pin(std::string_view text, const std::string& origin) {
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    const auto line = std::ranges::count(text.substr(0, at), '\n') + 1;
    throw Error{fmt::format("{}:{}: it has NUL bytes, as UTF-16 does", origin, line),
                Hint{"save it as UTF-8"}};
  }
  Reader reader{origin};
  for (const PinLine& line : split_pin(text)) {
    reader.read(line);
  }
  return reader.finish();
}

std::optional<Pin> read_pin(const Path& file) {
  const auto text = read_file(file, k_pin_limit);
  return text ? std::optional{parse_pin(*text, file)} : std::nullopt;
}

} // namespace cudaenv
