#include "activate/formats/github.hpp"

#include "activate/formats/common.hpp"
#include "activate/record.hpp"
#include "util/descriptor.hpp"
#include "util/error.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

#include <fcntl.h>

namespace cudaenv {
namespace {

void add_path(GithubUpdate& update, const Environment& current, const Environment& selected,
              const Changes& changes) {
  if (const auto ours = std::ranges::find(changes.lists, "PATH", &Prepend::variable);
      ours != changes.lists.end()) {
    for (const std::string& folder : ours->entries) {
      require_quotable("GITHUB_PATH", "PATH", folder);
      update.folders.insert(0, folder + '\n'); // the runner puts each line in front of the one before
    }
  }
  const Strings wanted = selected.list("PATH");
  for (const std::string& folder : current.list("PATH")) {
    if (!contains(wanted, folder)) {
      update.warnings.push_back(fmt::format("{} stays on PATH, since GitHub cannot remove an entry", folder));
    }
  }
}

/// A value that only this step was given must not spread to later ones.
bool is_users_tuning(const Environment& plain, const Changes& changes, const std::string& variable) {
  return plain.find(variable) &&
         std::ranges::find(changes.defaults, variable, &Variable::first) != changes.defaults.end();
}

/// One of the runner's files, which is cut back to its old length unless `keep` is called.
class Appender {
public:
  Appender(const Environment& environment, const char* variable) : m_path{environment.get(variable)} {
    if (m_path.empty()) {
      throw Error{fmt::format("{} is not set", variable),
                  Hint{"--format github is for a step of a GitHub Actions job"}};
    }
    m_file = Descriptor{::open(m_path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};
    if (!m_file) {
      throw file_error("write", m_path);
    }
    m_length = ::lseek(m_file.get(), 0, SEEK_END);
  }
  Appender(const Appender&) = delete;
  ~Appender() {
    if (!m_kept) {
      std::ignore = ::ftruncate(m_file.get(), m_length);
    }
  }

  void append(const std::string& lines) const {
    char last = '\n';
    std::ignore = ::pread(m_file.get(), &last, 1, m_length - 1);
    if (!write_all(m_file.get(), last == '\n' ? lines : '\n' + lines)) {
      throw file_error("write", m_path);
    }
  }

  void keep() { m_kept = true; }

private:
  Path m_path;
  Descriptor m_file;
  off_t m_length = 0;
  bool m_kept = false;
};

} // namespace

GithubUpdate plan_github(const Environment& current, const Environment& plain, const Environment& selected,
                         const Changes& changes) {
  // Later steps start from the job's variables. Those may be this step's, or lack a selection that it made.
  std::map<std::string, std::optional<std::string>> values;
  for (const Environment* before : {&current, &plain}) {
    for (Assignment& assignment : whole_selection(*before, selected, changes)) {
      values.insert(std::move(assignment));
    }
  }
  if (const auto record = selected.find(k_record_variable)) {
    values[k_record_variable] = record;
  }

  GithubUpdate update;
  add_path(update, current, selected, changes);
  for (const auto& [variable, value] : values) {
    if (variable == "PATH" || is_users_tuning(plain, changes, variable)) {
      continue;
    }
    if (const auto written = value ? value : neutral_value(variable)) {
      require_quotable("GITHUB_ENV", variable, *written);
      update.variables += fmt::format("{}={}\n", variable, *written);
    } else {
      update.warnings.push_back(fmt::format("{} stays '{}', since GitHub cannot unset a variable", variable,
                                            current.get(variable)));
    }
  }
  return update;
}

void append_to_github_files(const Environment& environment, const GithubUpdate& update) {
  Appender variables{environment, "GITHUB_ENV"};
  Appender folders{environment, "GITHUB_PATH"};
  variables.append(update.variables);
  folders.append(update.folders);
  variables.keep();
  folders.keep();
}

} // namespace cudaenv
