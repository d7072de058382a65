#include "project/needs.hpp"

#include "project/clue.hpp"

#include <fmt/format.h>

#include <map>

namespace cudaenv {
namespace {

/// Mentions that count together, with their clues.
struct Reading {
  std::vector<const Mention*> mentions;
  std::vector<Clue> clues;                                      ///< the surest first
  std::map<std::pair<std::string, int>, ProjectOption> options; ///< of the clues, by file and line

  void add(const Mention& mention) {
    mentions.push_back(&mention);
    if (auto clue = clue_in(mention)) {
      if (mention.option) {
        options[{clue->file, clue->line}] = mention.option;
      }
      clues.push_back(std::move(*clue));
    }
  }

  bool names_cuda() const {
    return std::ranges::any_of(clues, [](const Clue& clue) { return clue.rank < Clue::Rank::stray; });
  }
};

/// Locks go before manifests, and both before images and builds.
enum class Tier { lock, manifest, image, build };

Tier tier_of(const ProjectFile& file) {
  if (file.format >= ProjectFormat::dockerfile) {
    return file.format == ProjectFormat::dockerfile ? Tier::image : Tier::build;
  }
  return file.is_lock() ? Tier::lock : Tier::manifest;
}

/// A lock has the last word on its manifest, also where it holds no CUDA.
bool is_locked_by(const ProjectFile& manifest, const ProjectFile& lock) {
  return lock.is_lock() && !lock.is_optional && lock.path.parent_path() == manifest.path.parent_path() &&
         (manifest.format == ProjectFormat::pyproject ||
          (manifest.format == ProjectFormat::pixi_toml && lock.format == ProjectFormat::pixi_lock));
}

/// A manifest that needs PyTorch through another package gets the newest, from that package's index.
void add_implied_torch(Reading& reading) {
  const auto is_torch = [](const Mention* one) { return one->name == "torch" || one->name == "pytorch"; };
  const auto user =
      std::ranges::find_if(reading.mentions, [](const Mention* one) { return implies_torch(*one); });
  if (user == reading.mentions.end() || std::ranges::any_of(reading.mentions, is_torch)) {
    return;
  }
  const Mention& by = **user;
  if (auto clue = clue_in(
          {.name = "torch", .build = by.build, .index = by.index, .file = by.file, .line = by.line})) {
    clue->subject += fmt::format(", which {} needs,", by.name);
    clue->framework.reset(); // that package may allow only an older release
    reading.clues.push_back(std::move(*clue));
  }
}

Reading read_tier(const std::vector<const ProjectFile*>& files, Tier tier, bool with_options) {
  Reading reading;
  for (const ProjectFile* file : files) {
    if (tier_of(*file) != tier || (file->is_optional && !with_options)) {
      continue;
    }
    for (const Mention& mention : file->mentions) {
      if (with_options || !mention.option) {
        reading.add(mention);
      }
    }
  }
  if (tier == Tier::manifest) {
    add_implied_torch(reading);
  }
  // Of equals, a framework's own build goes first, and then the newest.
  std::ranges::stable_sort(reading.clues, [](const Clue& a, const Clue& b) {
    return std::tuple{a.rank, !a.framework, b.cuda} < std::tuple{b.rank, !b.framework, a.cuda};
  });
  return reading;
}

Citation evidence_of(const Clue& clue, const Reading& reading) {
  constexpr std::array k_kinds{"", "extra", "group", "environment", "feature"}; // as ProjectOption::Kind
  std::string says = fmt::format("{} means CUDA {}", clue.subject, clue.cuda.text());
  if (clue.cuda.empty()) {
    says = clue.subject + " means CUDA, of no stated version";
  } else if (clue.rank == Clue::Rank::bound) {
    says += " or later";
  } else if (clue.rank == Clue::Rank::guess) {
    says += " in its newest known release";
  }
  if (const auto option = reading.options.find({clue.file, clue.line}); option != reading.options.end()) {
    const auto& [kind, name] = option->second;
    const char* word = k_kinds.at(static_cast<std::size_t>(kind));
    says += name.empty() ? fmt::format(", with an {}", word) : fmt::format(", with the {} '{}'", word, name);
  }
  return {clue.file, clue.line, says};
}

/// The table's word yields to a file's own, and a guess to both.
bool can_contradict(const Clue& other, const Clue& best) {
  const bool names_its_build = other.framework && !other.framework->build.empty();
  const bool is_from_table = other.rank == Clue::Rank::framework && !names_its_build;
  return !other.cuda.empty() && other.rank <= Clue::Rank::major && !(is_from_table && best.rank < other.rank);
}

void decide_version(Needs& needs, const Reading& reading) {
  const Clue& best = reading.clues.front();
  needs.evidence.push_back(evidence_of(best, reading));
  std::vector<Version> majors{best.cuda.first(1)};
  for (const Clue& other : reading.clues) {
    if (can_contradict(other, best) && !contains(majors, other.cuda.first(1))) {
      majors.push_back(other.cuda.first(1));
      needs.evidence.push_back(evidence_of(other, reading));
    }
  }
  needs.has_clash = majors.size() > 1;
  needs.cuda = needs.has_clash ? Version{} : best.cuda;
  needs.cuda_is_stated = needs.cuda.size() == 2 && best.rank <= Clue::Rank::framework;
}

void note_libraries(Needs& needs, const Reading& reading) {
  for (const Clue& clue : reading.clues) {
    needs.has_wheels |= clue.brings == Clue::Brings::wheels;
    needs.has_torch_cuda |= clue.brings == Clue::Brings::torch;
    needs.has_conda_cuda |= clue.brings == Clue::Brings::conda;
    const auto is_it = [&](const FrameworkRelease& one) {
      return one.framework == clue.framework->framework;
    };
    if (clue.framework && clue.cuda.major() == needs.cuda.major() &&
        std::ranges::none_of(needs.frameworks, is_it)) {
      needs.frameworks.push_back(*clue.framework);
    }
  }
  needs.has_conda_nvcc |=
      std::ranges::any_of(reading.mentions, [](const Mention* one) { return brings_nvcc(*one); });
}

void note_components(Needs& needs, const Reading& reading) {
  for (const Mention* mention : reading.mentions) {
    const ComponentKind* kind = component_in(*mention);
    if (kind == nullptr || needs.has_clash || needs.own_components.contains(kind) ||
        needs.named_components.contains(kind)) {
      continue;
    }
    const auto clue = clue_in(*mention);
    const bool is_named = mention->kind == Mention::Kind::component;
    if (is_named ? needs.brings_libraries()
                 : clue && !clue->cuda.empty() && clue->cuda.major() != needs.cuda.major()) {
      continue;
    }
    const Version version = mention->versions.pinned().first(3);
    (is_named ? needs.named_components : needs.own_components)[kind] = version;
    needs.evidence.push_back({mention->file, mention->line,
                              fmt::format("{} {}{}", is_named ? "it names" : mention->name + " brings",
                                          kind->title, version.empty() ? "" : " " + version.text())});
  }
}

/// What holds whichever tier decides: the bounds, and the need for nvcc.
void note_demands(Needs& needs, const Reading& reading, std::vector<Citation>& bounds) {
  for (const Clue& clue : reading.clues) {
    if (clue.rank == Clue::Rank::bound && (bounds.empty() || clue.cuda > needs.least_cuda)) {
      needs.least_cuda = clue.cuda;
      bounds = {evidence_of(clue, reading)};
    }
  }
  for (const Mention* mention : reading.mentions) {
    if (!needs.compiles && needs_nvcc(*mention)) {
      const bool is_cmake = mention->kind == Mention::Kind::cmake;
      needs.compiles = {mention->file, mention->line,
                        is_cmake ? "CMake builds with CUDA" : mention->name + " needs nvcc"};
    }
  }
}

/// A tier below may say which minor of the major is meant, and names components for its own CUDA alone.
void refine(Needs& needs, const Reading& reading) {
  if (reading.names_cuda()) {
    const Clue& best = reading.clues.front();
    if (best.cuda.major() != needs.cuda.major()) {
      return;
    }
    if (needs.cuda.size() == 1 && best.cuda.size() == 2 && !needs.brings_libraries()) {
      needs.cuda = best.cuda;
      needs.cuda_is_stated = true;
      needs.evidence.insert(needs.evidence.begin(), evidence_of(best, reading));
    }
  }
  note_components(needs, reading);
}

std::string command_for(const ProjectFile& file) {
  const std::string name = shell_word(file.path.filename().native());
  switch (file.tool) {
  case ProjectFile::Tool::uv:
    return file.format == ProjectFormat::pylock ? "uv venv && uv pip sync " + name : "uv sync";
  case ProjectFile::Tool::poetry:
    return "poetry install";
  case ProjectFile::Tool::pixi:
    return "pixi install";
  case ProjectFile::Tool::pip:
    break;
  case ProjectFile::Tool::conda: // its environment lies elsewhere, and has to be activated too
  case ProjectFile::Tool::none:
    return "";
  }
  const std::string folder = file.path.parent_path().filename() == "requirements" ? "requirements/" : "";
  return "python3 -m venv .venv && .venv/bin/pip install " +
         (file.format == ProjectFormat::pyproject ? "-e ." : "-r " + folder + name);
}

/// For the file that decided, or else for the first that makes an environment.
std::string next_command_of(const Needs& needs, const std::vector<const ProjectFile*>& files) {
  std::vector<const ProjectFile*> makers = files;
  std::erase_if(makers, [](const ProjectFile* file) { return file->tool == ProjectFile::Tool::none; });
  std::ranges::stable_sort(makers, {}, [&](const ProjectFile* file) {
    const bool has_decided = !needs.evidence.empty() && file->path == needs.evidence.front().file;
    return std::tuple{!has_decided, file->is_optional, file->format};
  });
  return makers.empty() ? "" : command_for(*makers.front());
}

} // namespace

std::string describe(const Citation& evidence, const Path& folder) {
  const Path file =
      is_within(evidence.file, folder) ? evidence.file.lexically_relative(folder) : evidence.file;
  return fmt::format("{}{}: {}", file.string(), evidence.line > 0 ? fmt::format(":{}", evidence.line) : "",
                     evidence.says);
}

Needs weigh_files(const std::vector<ProjectFile>& files) {
  Needs needs;
  std::vector<const ProjectFile*> counted;
  for (const ProjectFile& file : files) {
    needs.files.push_back(file.path);
    if (std::ranges::none_of(files, [&](const ProjectFile& lock) { return is_locked_by(file, lock); })) {
      counted.push_back(&file);
    }
  }
  std::vector<Citation> bounds;
  std::optional<Reading> strays;
  for (const Tier tier : {Tier::lock, Tier::manifest, Tier::image, Tier::build}) {
    const Reading plain = read_tier(counted, tier, false);
    const Reading whole = read_tier(counted, tier, true);
    // CUDA may come only with an extra.
    const Reading& reading = plain.names_cuda() || !whole.names_cuda() ? plain : whole;
    note_demands(needs, reading, bounds);
    if (!needs.evidence.empty()) {
      if (tier >= Tier::image) {
        refine(needs, reading);
      }
    } else if (reading.names_cuda()) {
      decide_version(needs, reading);
      note_libraries(needs, reading);
      note_components(needs, reading);
      for (const Clue& clue : whole.clues) {
        if (clue.rank <= Clue::Rank::framework && !contains(needs.offered, clue.cuda)) {
          needs.offered.push_back(clue.cuda);
        }
      }
    } else if (!strays && !reading.clues.empty()) {
      strays = reading;
    }
  }
  if (needs.evidence.empty() && strays) {
    note_libraries(needs, *strays);
    note_components(needs, *strays);
  }
  if (needs.cuda.empty() && !needs.has_clash) {
    needs.evidence.insert(needs.evidence.begin(), bounds.begin(), bounds.end());
  }
  if (needs.brings_libraries()) {
    needs.cuda = newest_series_of(needs.cuda);
  }
  needs.next_command = next_command_of(needs, counted);
  return needs;
}

} // namespace cudaenv
