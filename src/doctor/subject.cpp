#include "doctor/subject.hpp"

#include "compat/toolkits.hpp"
#include "doctor/libraries.hpp"
#include "model/cudnn.hpp"
#include "model/names.hpp"

namespace cudaenv::doctor {
namespace {

/// Gives `need` to the lookups that have none yet.
void settle(Subject& subject, Need need) {
  subject.needs.resize(subject.loader.lookups().size(), need);
}

const Library* open(Subject& subject, const std::string& name, const Library* caller, Need need) {
  const Library* const library = subject.loader.open(name, caller);
  settle(subject, need);
  return library;
}

Subject begin(Subject::Kind kind, std::string title, const Launch& launch, const Path& program,
              Paths wheels = {}) {
  Subject subject{kind, std::move(title), Loader{launch.host, launch.cache, std::move(wheels)}};
  for (const Path& file : launch.mapped) {
    if (file != real_path(program) && !library_stem(file.filename().native()).empty()) {
      subject.loader.adopt(file);
    }
  }
  subject.loader.start(ElfFile::open(program) ? program : Path{});
  settle(subject, Need::required);
  return subject;
}

/// The stems of the sub-libraries that a part of cuDNN has among its strings.
Strings parts_named_by(const Library* library) {
  Strings stems;
  for (const std::string& name : library != nullptr ? libraries_named_in(library->elf) : Strings{}) {
    if (name.starts_with("libcudnn_")) {
      stems.emplace_back(library_stem(name));
    }
  }
  return stems;
}

/// From version 8 on, cuDNN opens its sub-libraries by name, so each is searched for on its own.
void open_cudnn_parts(Subject& subject, const Library& cudnn) {
  const std::string suffix = ".so." + version_in_name(cudnn.linkage.soname).text();
  const Strings required = parts_named_by(&cudnn);
  for (const std::string& stem : required) {
    open(subject, stem + suffix, &cudnn, Need::required);
  }
  // libcudnn_graph opens the engines, and does without those that it does not find.
  const Library* const graph = subject.loader.loaded("libcudnn_graph" + suffix);
  const std::string_view engines = graph != nullptr ? graph->elf.section(".rodata") : "";
  for (const std::string& name : subject.loader.visible_names("libcudnn_", &cudnn)) {
    const bool is_its_own = is_present(cudnn.real.parent_path() / name);
    if (name.ends_with(suffix) &&
        (required.empty() || is_its_own || contains_text(engines, library_stem(name)))) {
      open(subject, name, &cudnn, Need::none);
    }
  }
}

/// The CUDA of its runtime: from the file's name, else from the soname that it asks for.
Version runtime_of(const Subject& subject) {
  for (const Lookup& lookup : subject.loader.lookups()) {
    if (library_stem(lookup.name) == "libcudart" && lookup.found == nullptr) {
      const Version asked = version_in_name(lookup.name);
      return asked.empty() ? asked : Version{asked.major(), asked.minor()};
    }
  }
  const Library* const runtime = subject.library("libcudart");
  const Version version = runtime != nullptr ? version_in_name(runtime->real.filename().native()) : Version{};
  return version.empty() ? version : Version{version.major(), version.minor()};
}

Subject finish(Subject subject) {
  const auto& libraries = subject.loader.libraries();
  for (std::size_t i = 0; i < libraries.size(); ++i) { // NOLINT(modernize-loop-convert): it grows meanwhile
    if (library_stem(libraries[i].linkage.soname) == "libcudnn") {
      open_cudnn_parts(subject, libraries[i]);
    }
  }
  open(subject, std::string{k_driver_soname}, subject.library("libcudart"), Need::none);
  if (subject.cuda.empty()) {
    subject.cuda = runtime_of(subject);
    subject.cuda_is_floor = subject.cuda.major() >= 11; // one soname serves a whole major
  }
  return subject;
}

/// Of several versions that a program is ready to use, it needs one.
void open_one_of(Subject& subject, const Strings& names, const Library& caller, Need need) {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    return subject.loader.loaded(name) != nullptr || !subject.loader.places(name, &caller).empty();
  });
  const auto newest =
      std::ranges::max_element(names, {}, [](const std::string& name) { return version_in_name(name); });
  open(subject, found != names.end() ? *found : *newest, &caller, need);
}

/// A file that `caller` names, if the caller's own search path or folder has it.
void open_plugin(Subject& subject, const std::string& name, const Library& caller) {
  const std::vector<Place> places = subject.loader.places(name, &caller);
  const Path beside = caller.place.path.parent_path() / Path{name}.filename();
  const bool is_private = !places.empty() && places.front().via < Via::cache;
  if (subject.loader.loaded(name) != nullptr ||
      (!is_private && (caller.place.via >= Via::cache || !is_file(beside)))) {
    return;
  }
  subject.loader.open(is_private ? name : beside.native(), &caller);
  // It may be a plug-in for something that this user does not have, so only its CUDA counts.
  for (const auto& lookups = subject.loader.lookups(); subject.needs.size() < lookups.size();) {
    const std::string& needed = lookups[subject.needs.size()].name;
    subject.needs.push_back(is_cuda_library(needed) && !needed.starts_with("libnvinfer") ? Need::required
                                                                                         : Need::none);
  }
}

void open_what_it_names(Subject& subject, const Library& caller) {
  const auto opens = [](const ElfSymbol& symbol) { return symbol.name == "dlopen"; };
  if (is_nvidia_library(caller.linkage.soname) || std::ranges::none_of(caller.elf.imports(), opens)) {
    return;
  }
  std::map<std::string, Strings> by_stem;
  for (const std::string& name : libraries_named_in(caller.elf)) {
    if (const std::string leaf = Path{name}.filename(); is_nvidia_library(leaf)) {
      by_stem[std::string{library_stem(leaf)}].push_back(name);
    } else {
      open_plugin(subject, name, caller);
    }
  }
  for (const auto& entry : by_stem) {
    const bool is_essential = &caller == subject.loader.program() && entry.first != "libcupti";
    open_one_of(subject, entry.second, caller, is_essential ? Need::required : Need::optional);
  }
}

/// The toolkit libraries that a framework opens by name.
Strings opened_by(const InstalledFramework& framework) {
  const Version& version = framework.release.version;
  switch (framework.release.framework) {
  case Framework::tensorflow: {
    Strings names{"cudart", "cublas", "cufft", "curand"};
    for (const auto& [name, since] :
         {std::pair{"cusolver", Version{1, 2}}, {"cusparse", {1, 14}}, {"cublasLt", {2, 4}}}) {
      if (version.empty() || version >= since) {
        names.emplace_back(name);
      }
    }
    return names;
  }
  case Framework::jax:
    return {"cudart", "cublas", "cufft", "cusolver", "cusparse"};
  case Framework::onnxruntime:
  case Framework::cupy: // these two are linked against theirs, which their files show better
    return framework.libraries.empty() ? Strings{"cudart", "cublas", "curand"} : Strings{};
  case Framework::torch:
    break;
  }
  return {};
}

void open_by_name(Subject& subject, const Library* caller) {
  const Framework framework = subject.framework->release.framework;
  const Strings names = opened_by(*subject.framework);
  for (const std::string& name : names) {
    if (const auto soname = toolkit_soname(subject.build->cuda, name)) {
      open(subject, *soname, caller, Need::required);
    }
  }
  if (!names.empty() && !subject.build->cudnn.empty()) {
    open(subject, soname_of(Cudnn{.version = subject.build->cudnn}), caller, Need::required);
  }
  const auto cupti = toolkit_soname(subject.build->cuda, "cupti");
  if (cupti && (framework == Framework::tensorflow || framework == Framework::jax)) {
    open(subject, *cupti, caller, Need::optional);
  }
}

/// Opens the main libraries of the wheels by their paths, unless a library of that name is loaded.
void open_wheels(Subject& subject, const Paths& folders) {
  for (const Path& folder : folders) {
    for (const std::string& name : list_names(folder, "lib")) {
      const std::string_view library = library_stem(name).substr(library_stem(name).empty() ? 0 : 3);
      const bool is_main =
          library == "cudnn" || (contains(k_main_libraries, library) && library != "nvJitLink");
      if (is_main && subject.loader.loaded(name) == nullptr) {
        open(subject, folder / name, nullptr, Need::required);
      }
    }
  }
}

/// JAX and CuPy load the wheels' libraries by path before anything else can.
bool prefers_wheels(const FrameworkRelease& release) {
  return (release.framework == Framework::jax && release.version >= *Version::parse("0.4.19")) ||
         (release.framework == Framework::cupy && reads_wheels(release));
}

} // namespace

const Library* Subject::library(std::string_view stem) const {
  const auto found = std::ranges::find_if(loader.libraries(), [&](const Library& library) {
    return library_stem(library.linkage.soname) == stem || library_stem(library.name) == stem;
  });
  return found != loader.libraries().end() ? &*found : nullptr;
}

bool Subject::needs_driver() const {
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (needs[i] == Need::required && library_stem(loader.lookups()[i].name) == "libcuda") {
      return true;
    }
  }
  return false;
}

Paths wheel_folders(const Interpreter& python) {
  return python.glob("nvidia/*/lib");
}

Subject load_environment(const Launch& launch, const Version& cuda) {
  Subject subject = begin(Subject::Kind::environment, "a program in this environment", launch, {});
  subject.cuda = cuda.first(2);
  for (const std::string_view library : k_main_libraries) {
    if (const auto soname = toolkit_soname(cuda, library)) {
      open(subject, *soname, nullptr, Need::none);
    }
  }
  for (const std::string& name : subject.loader.visible_names("libcudnn.so.", nullptr)) {
    if (version_in_name(name).size() == 1) {
      open(subject, name, nullptr, Need::none);
    }
  }
  return finish(std::move(subject));
}

Subject load_program(const Launch& launch, const Path& program) {
  Subject subject =
      begin(Subject::Kind::program, program.empty() ? "the process" : program.filename(), launch, program);
  const auto& libraries = subject.loader.libraries();
  for (std::size_t i = 0; i < libraries.size(); ++i) { // NOLINT(modernize-loop-convert): it grows meanwhile
    if (libraries[i].place.via != Via::mapped) {
      open_what_it_names(subject, libraries[i]);
    }
  }
  return finish(std::move(subject));
}

Subject load_framework(const Launch& launch, const Interpreter& python, const InstalledFramework& framework) {
  const FrameworkRelease& release = framework.release;
  const Paths wheels = reads_wheels(release) ? wheel_folders(python) : Paths{};
  Subject subject = begin(Subject::Kind::framework, title_of(release), launch, python.program, wheels);
  subject.framework = framework;
  if (const std::vector<FrameworkBuild> builds = builds_of(release); builds.size() == 1) {
    subject.build = builds.front();
    subject.cuda = subject.build->cuda;
    subject.cuda_is_floor = !subject.build->tested;
  }
  if (prefers_wheels(release) && release.has_wheels) {
    open_wheels(subject, wheels);
  }
  const Library* first = nullptr;
  for (const Path& file : framework.libraries) {
    const Library* const library = open(subject, file, nullptr, Need::required);
    first = first != nullptr ? first : library;
  }
  if (subject.build) {
    open_by_name(subject, first);
  }
  if (release.framework == Framework::torch && framework.libraries.empty()) {
    open_wheels(subject, wheels);
  }
  return finish(std::move(subject));
}

Subject load_wheels(const Launch& launch, const Interpreter& python) {
  Subject subject =
      begin(Subject::Kind::wheels, "this Python", launch, python.program, wheel_folders(python));
  open_wheels(subject, wheel_folders(python));
  return finish(std::move(subject));
}

} // namespace cudaenv::doctor
