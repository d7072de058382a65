#include "project/marker.hpp"

#include "project/names.hpp"
#include "project/source.hpp"

#include <array>

namespace cudaenv {
namespace {

class MarkerParser {
public:
  MarkerParser(std::string_view marker, const ProjectTarget& target, const Strings& extras)
      : m_rest{trim(marker)}, m_target{target}, m_extras{extras} {}

  std::optional<bool> evaluate() {
    const bool holds = m_rest.empty() || any_of(0);
    return m_is_valid && m_rest.empty() ? std::optional{holds} : std::nullopt;
  }

  /// The extras and groups that it met.
  const std::vector<ProjectOption>& options() const { return m_options; }

private:
  struct Operand {
    std::string_view text;
    bool is_variable = false;
  };

  std::string_view take(std::size_t count) {
    const std::string_view taken = m_rest.substr(0, count);
    m_rest.remove_prefix(taken.size());
    while (m_rest.starts_with(' ') || m_rest.starts_with('\t')) {
      m_rest.remove_prefix(1);
    }
    return taken;
  }

  bool accept(std::string_view word) {
    const auto is_same = [](char a, char b) { return std::tolower(static_cast<unsigned char>(a)) == b; };
    return m_is_valid && std::ranges::equal(m_rest.substr(0, word.size()), word, is_same) &&
           !take(word.size()).empty();
  }

  bool any_of(int depth) {
    bool holds = all_of(depth);
    while (accept("or")) {
      holds = all_of(depth) || holds;
    }
    return holds;
  }

  bool all_of(int depth) {
    bool holds = term(depth);
    while (accept("and")) {
      holds = term(depth) && holds;
    }
    return holds;
  }

  bool term(int depth) {
    if (depth < k_most_nesting && accept("(")) {
      const bool holds = any_of(depth + 1);
      m_is_valid = accept(")");
      return holds;
    }
    const Operand left = operand();
    const std::string_view sign = take_sign();
    const Operand right = operand();
    return m_is_valid && compare(left, sign, right);
  }

  Operand operand() {
    if (m_rest.starts_with('"') || m_rest.starts_with('\'')) {
      const std::size_t end = m_rest.find(m_rest.front(), 1);
      m_is_valid = m_is_valid && end != std::string_view::npos;
      return {m_is_valid ? take(end + 1).substr(1, end - 1) : ""};
    }
    const auto end = std::ranges::find_if_not(
        m_rest, [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c == '.'; });
    m_is_valid = m_is_valid && end != m_rest.begin();
    return {take(static_cast<std::size_t>(end - m_rest.begin())), true};
  }

  std::string_view take_sign() {
    for (const std::string_view sign : {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in"}) {
      if (accept(sign)) {
        return sign;
      }
    }
    m_is_valid = accept("not") && accept("in");
    return "not in";
  }

  bool compare(const Operand& left, std::string_view sign, const Operand& right) {
    const std::string variable = lowercase(left.is_variable ? left.text : right.text);
    const std::string_view value = left.is_variable ? right.text : left.text;
    const bool is_negated = sign == "!=" || sign == "not in";
    if (variable == "extra" || variable == "extras" || variable == "dependency_groups") {
      return has_option(variable.starts_with("extra"), normal_name(value)) != is_negated;
    }
    if (variable == "python_version" || variable == "python_full_version") {
      return !left.is_variable || python_is(sign, value, variable == "python_version");
    }
    const std::string_view actual = value_of(variable);
    if (actual.empty() || sign.starts_with('<') || sign.starts_with('>')) {
      return true;
    }
    const std::string wanted = lowercase(value);
    if (sign.ends_with("in")) {
      return (left.is_variable ? contains_text(wanted, actual) : contains_text(actual, wanted)) != is_negated;
    }
    return (actual == wanted) != is_negated;
  }

  bool has_option(bool is_extra, const std::string& name) {
    const ProjectOption option{is_extra ? ProjectOption::Kind::extra : ProjectOption::Kind::group, name};
    constexpr std::size_t k_most_options = 16;
    if (m_options.size() < k_most_options && !contains(m_options, option)) {
      m_options.push_back(option);
    }
    return contains(m_extras, name);
  }

  bool python_is(std::string_view sign, std::string_view value, bool is_series) const {
    if (m_target.python.empty()) {
      return true;
    }
    const auto range = VersionRange::parse(std::string{sign}.append(value), VersionRange::Dialect::pip);
    if (!range) {
      return true;
    }
    if (is_series) {
      return range->allows(m_target.python.series());
    }
    return m_target.python.size() > 2 ? range->allows(m_target.python)
                                      : range->allows_series(m_target.python);
  }

  /// In lower case; empty if it is not known.
  std::string_view value_of(const std::string& variable) const {
    const std::string name = replace_all(variable, ".", "_");
    if (name == "sys_platform" || name == "platform_system") {
      return "linux";
    }
    if (name == "platform_machine") {
      return m_target.processor;
    }
    if (name == "implementation_name" || name == "platform_python_implementation") {
      return "cpython";
    }
    return name == "os_name" ? "posix" : "";
  }

  std::string_view m_rest;
  const ProjectTarget& m_target;
  const Strings& m_extras;
  std::vector<ProjectOption> m_options;
  bool m_is_valid = true;
};

} // namespace

std::optional<bool> marker_holds(std::string_view marker, const ProjectTarget& target,
                                 const Strings& extras) {
  return MarkerParser{marker, target, extras}.evaluate();
}

MarkerVerdict judge_marker(std::string_view marker, const ProjectTarget& target,
                           const Strings& default_groups) {
  MarkerParser plain{marker, target, default_groups};
  const auto holds = plain.evaluate();
  if (holds != false) {
    return {.is_valid = holds.has_value(), .applies = holds.has_value()};
  }
  for (const ProjectOption& option : plain.options()) {
    if (marker_holds(marker, target, {option.name}) == true) {
      return {.applies = true, .option = option};
    }
  }
  return {};
}

} // namespace cudaenv
