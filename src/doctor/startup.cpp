#include "doctor/startup.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

namespace cudaenv::doctor {
namespace {

constexpr int k_source_depth = 3;

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::string_view take_name(std::string_view& text) {
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
  const std::string_view name = text.substr(0, length);
  text.remove_prefix(length);
  return name;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has = text.starts_with(prefix);
  text = has ? trim(text.substr(prefix.size())) : text;
  return has;
}

/// The name in $NAME, ${NAME} or ${NAME:+...}, after its "$".
std::string_view take_reference(std::string_view& text) {
  if (!text.starts_with('{')) {
    return take_name(text);
  }
  text.remove_prefix(1);
  const std::string_view name = take_name(text);
  for (int depth = 1; depth > 0 && !text.empty(); text.remove_prefix(1)) {
    if (text.front() == '{') {
      ++depth;
    } else if (text.front() == '}') {
      --depth;
    }
  }
  return name;
}

class Reader {
public:
  explicit Reader(const Host& host) : m_known{host.environment} {}

  void read(const Path& file, int depth = 0) {
    if (depth > k_source_depth || !m_seen.insert(file).second) {
      return;
    }
    const std::string text = read_head(file, k_mib);
    std::size_t number = 0;
    for (const std::string_view raw : split_views(text, '\n')) {
      StartupLine assignment{.file = file, .line = ++number, .text = std::string{trim(raw)}};
      std::string_view line = trim(raw);
      const auto guarded = line.starts_with('#') ? std::nullopt : text_after(line, " && ");
      assignment.conditional = raw.starts_with(' ') || raw.starts_with('\t') || guarded;
      line = guarded.value_or(line);
      if (take_prefix(line, "source ") || take_prefix(line, ". ")) {
        read(file.parent_path() / expand(line, assignment, false), depth + 1);
      } else if (parse(line, assignment)) {
        assignments.push_back(std::move(assignment));
      }
    }
  }

  std::vector<StartupLine> assignments;

private:
  /// A shell word without its quotes. In fish's lists, `words` are joined with colons.
  std::string expand(std::string_view text, StartupLine& assignment, bool words) const {
    std::string value;
    char quote = 0;
    while (!text.empty()) {
      const char c = text.front();
      text.remove_prefix(1);
      if (quote == 0 && (c == ';' || c == ' ' || c == '\t')) {
        if (!words || c == ';' || text.starts_with('#')) {
          break;
        }
        value += ':';
      } else if ((c == '"' || c == '\'') && (quote == 0 || quote == c)) {
        quote = quote == 0 ? c : '\0';
      } else if (c == '\\' && quote != '\'' && !text.empty()) {
        value += text.front();
        text.remove_prefix(1);
      } else if (c == '$' && quote != '\'') {
        const std::string_view name = take_reference(text);
        assignment.keeps_old |= name == assignment.variable || name.empty(); // $(command) may do anything
        value += name == assignment.variable ? "" : m_known.get(name);
      } else if (c == '~' && quote == 0 && (value.empty() || value.back() == ':')) {
        value += m_known.get("HOME");
      } else {
        value += c;
      }
    }
    return value;
  }

  bool parse(std::string_view line, StartupLine& assignment) {
    const bool fish = take_prefix(line, "set -");
    if (fish) {
      take_name(line);
      line = trim(line);
    }
    const bool spaced = fish || take_prefix(line, "setenv ");
    take_prefix(line, "export ");
    assignment.variable = take_name(line);
    assignment.keeps_old = line.starts_with("+=");
    const std::string_view equals = assignment.keeps_old ? "+=" : "=";
    const std::string_view sign = spaced ? " " : equals;
    if (assignment.variable.empty() || !line.starts_with(sign)) {
      return false;
    }
    const std::string value = expand(spaced ? trim(line) : line.substr(sign.size()), assignment, fish);
    assignment.entries = split(value, ':');
    if (!assignment.keeps_old && !assignment.conditional && assignment.variable != "HOME") {
      m_known.set(assignment.variable, value);
    }
    return true;
  }

  Environment m_known;
  std::set<Path> m_seen;
};

} // namespace

std::string StartupLine::cited() const {
  return fmt::format("{}:{}: {}", file.string(), line, text);
}

std::vector<StartupLine> read_startup_files(const Host& host) {
  Reader reader{host};
  const auto read_all = [&](const Path& folder, std::string_view patterns) {
    if (folder.empty()) {
      return;
    }
    for (const std::string_view pattern : split_views(patterns, ' ')) {
      for (const Path& file : glob_paths(folder, pattern)) {
        reader.read(file);
      }
    }
  };
  read_all(host.system("/etc"), "environment profile profile.d/*.sh bash.bashrc bashrc");
  const std::string sudo_user = host.environment.get("SUDO_USER");
  for (const Path& home : {sudo_user.empty() ? Path{} : host.system("/home") / sudo_user, host.home()}) {
    read_all(home, ".profile .bash_profile .bash_login .zshenv .zprofile .cshrc .tcshrc "
                   ".config/fish/config.fish .zshrc .bashrc");
  }
  read_all(host.environment.get("CONDA_PREFIX"), "etc/conda/activate.d/*.sh");
  return std::move(reader.assignments);
}

const StartupLine* find_assignment(const std::vector<StartupLine>& assignments, std::string_view variable,
                                   std::string_view entry) {
  const auto found =
      std::find_if(assignments.rbegin(), assignments.rend(), [&](const StartupLine& assignment) {
        return assignment.variable == variable && contains(assignment.entries, entry);
      });
  return found != assignments.rend() ? &*found : nullptr;
}

} // namespace cudaenv::doctor
