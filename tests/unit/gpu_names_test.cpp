#include "catalog/families.hpp"
#include "util/files.hpp"

#include <gmock/gmock.h>

#include <map>

namespace cudaenv {
namespace {

std::string capability_of(std::string_view text) {
  return parse_gpu(text).value_or(Version{}).text();
}

TEST(GpuNames, GetTheBrandThatPeopleLeaveOut) {
  for (const char* name : {"4090", "RTX 5070 Ti", "gtx1660", "970", "MX150"}) {
    EXPECT_EQ(full_gpu_name(name), std::string{"GeForce "} + name);
  }
  for (const char* name : {"A100", "RTX A6000", "RTX 5880 Ada", "K520", "T4", "NVIDIA GeForce RTX 3090"}) {
    EXPECT_EQ(full_gpu_name(name), name);
  }
  EXPECT_EQ(full_gpu_name("sm_89"), "");
}

TEST(GpuNames, AreReadAsPeopleAndToolsSpellThem) {
  for (const auto& [capability, names] : std::vector<std::pair<const char*, const char*>>{
           {"3.7", "K80,Tesla K80"},
           {"5.2", "M60,GTX 980 Ti,970,GeForce GTX TITAN X"},
           {"6.1", "GTX 1080,1080ti,Tesla P40,Titan Xp,Quadro P4000"},
           {"7.0", "V100,Tesla V100-SXM2-32GB,v100s,volta,TITAN V,sm70"},
           {"7.5", "T4,nvidia-tesla-t4,RTX 2080 Ti,gtx1660,Quadro RTX 6000"},
           {"8.0", "A100,a100_80gb,NVIDIA A100-SXM4-40GB,A100 80GB 300W,A30,a100_3g.20gb"},
           {"8.6", "8.6,86,sm_86,compute_86,A10G,A40,RTX A6000,a4000,RTX 3090"},
           {"8.7", "Jetson Orin Nano"},
           {"8.9", "4090,rtx4090,NVIDIA GeForce RTX 4070 Laptop GPU,L4,L40S,RTX 6000 Ada"},
           {"9.0", "H100,NVIDIA H100 80GB HBM3,h200,GH200,Hopper,sm_90a"},
           {"10.0", "B100,B200,GB200"},
           {"10.3", "B300,NVIDIA GB300"},
           {"11.0", "Thor,Jetson T5000"},
           {"12.0", "RTX 5090,5070 Ti,RTX PRO 6000 Blackwell,120"},
           {"12.1", "GB10,DGX Spark"},
           {"", "RTX 6000,Ampere,Blackwell,MI300X,A1,0,8.6.1,sm_,*, "}}) {
    for (const std::string& name : split(names, ',')) {
      EXPECT_EQ(capability_of(name), capability) << name;
    }
  }
}

TEST(PciIds, KnowTheNewestChips) {
  for (const auto& [id, capability] : {std::pair{"29bc", "10.0"},
                                       {"3182", "10.3"},
                                       {"31c2", "10.3"},
                                       {"2e12", "12.1"},
                                       {"2b00", "11.0"},
                                       {"2b85", "12.0"}}) {
    EXPECT_EQ(family_of_device(id).value().capability.text(), capability) << id;
  }
}

/// A line of pci.ids such as "\t20b0  GA100 [A100 SXM4 40GB]".
struct ListedGpu {
  std::string id;
  std::string family;
  std::string name;
};

std::vector<ListedGpu> nvidia_gpus_in(std::string_view list) {
  const std::map<std::string_view, std::string> k_families{
      {"GF", "Fermi"},  {"GK", "Kepler"}, {"GM", "Maxwell"}, {"GP", "Pascal"}, {"GV", "Volta"},
      {"TU", "Turing"}, {"GA", "Ampere"}, {"GH", "Hopper"},  {"AD", "Ada"},    {"GB", "Blackwell"}};
  const std::size_t start = list.find("\n10de ");
  std::vector<ListedGpu> gpus;
  for (const std::string_view line : split_views(list.substr(start, list.find("\n10df ") - start), '\n')) {
    const std::size_t name = line.find('[');
    if (name != std::string_view::npos && !line.starts_with("\t\t") &&
        k_families.contains(line.substr(7, 2)) &&
        !matches_any(std::string{line}, {"*NVSwitch*", "*Audio*"})) {
      gpus.push_back(
          {std::string{line.substr(1, 4)}, k_families.at(line.substr(7, 2)), std::string{line.substr(name)}});
    }
  }
  return gpus;
}

TEST(PciIds, BothTablesAgreeWithThisMachinesList) {
  const auto list = read_file("/usr/share/misc/pci.ids", 16 * k_mib);
  if (!list) {
    GTEST_SKIP() << "Debian's package pci.ids is not installed";
  }
  int named = 0;
  for (const ListedGpu& gpu : nvidia_gpus_in(*list)) {
    const GpuFamily family = family_of_device(gpu.id).value_or(GpuFamily{});
    EXPECT_EQ(family.name, gpu.family) << gpu.id;
    // Before Pascal, NVIDIA sold chips of several generations under one name.
    if (const auto capability = parse_gpu(gpu.name); capability && family.capability >= Version{6, 0}) {
      EXPECT_EQ(capability->text(), family.capability.text()) << gpu.name;
      ++named;
    }
  }
  EXPECT_GT(named, 200);
}

} // namespace
} // namespace cudaenv
