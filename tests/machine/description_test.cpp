#include "machine/description.h"

#include <fmt/format.h>

#include <random>

#include "machine/closest_groups.h"
#include "support/expect.h"
#include "support/files.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::test {
namespace {

using testing::Contains;
using Groups = std::vector<std::vector<int>>;

std::string fixture(const std::string& name) {
  return os::read_file(source_path("tests/machine/data") / name);
}

Machine described(std::string_view text) {
  const TempFolder folder;
  auto machine = read_description(folder.write("m.txt", text));
  machine.source = "m.txt";
  return machine;
}

auto reading(const std::string& text) {
  return [=] { described(text); };
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(Description, DemoHasTwoP2pPairs) {
  const auto machine = read_description("demo");
  EXPECT_TRUE(machine.simulated());
  EXPECT_EQ(machine.cores.size(), 16);
  EXPECT_EQ(machine.memory, 128 * gibibyte);
  EXPECT_EQ(closest_groups(machine), (Groups{{0, 1}, {2, 3}}));
  EXPECT_EQ(class_of(machine.links[2][3]), LinkClass::P2p);
  EXPECT_EQ(machine.gpus[2].architecture, "kepler");
  EXPECT_EQ(format_ranges(machine.gpus[2].near_cpus), "8-15,24-31");
}

TEST(Description, OtherFilesAreRefusedWithTheFormats) {
  for (const auto* text :
       {"", "02:00.0 VGA compatible controller: NVIDIA Corporation GM204\n", "|=====|\n"}) {
    EXPECT_THAT(reading(text), fails_with("m.txt does not describe a machine", "lspci -tv"));
  }
  EXPECT_THAT(reading(std::string("G\0P\0U\0", 6)), fails_with("UTF-16"));
  EXPECT_THAT([] { read_description("/dev/zero"); }, fails_with("limit"));
  EXPECT_THAT(reading(std::string(100'001, '\n')), fails_with("limit of 100000 lines"));
}

TEST(Description, LineEndingsAndSpacesChangeNothing) {
  for (const auto* name :
       {"two-pairs.toml", "two-sockets.xml", "five-cards.smi.txt", "six-cards.lspci.txt"}) {
    const auto text = fixture(name);
    EXPECT_EQ(described("\uFEFF\r\n" + replaced(text, "\n", " \r\n\r\n")), described(text)) << name;
    EXPECT_EQ(described(replaced(text, "\n", "\r")), described(text)) << name;
  }
  const auto toml = fixture("two-pairs.toml");
  EXPECT_EQ(described(replaced(toml, " ", "\u00A0")), described(toml));
}

TEST(Description, DamageGivesAMessageOrAWholeMachine) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (const auto* name :
       {"two-pairs.toml", "two-sockets.xml", "five-cards.smi.txt", "six-cards.lspci.txt"}) {
    for (int round = 0; round < 200; ++round) {
      auto text = fixture(name);
      text.erase(random() % text.size(), 1 + random() % (round % 2 == 0 ? 3 : 200));
      try {
        const auto machine = described(text);
        EXPECT_THAT(machine.cores, Not(IsEmpty())) << text;
        EXPECT_EQ(machine.links.size(), machine.gpus.size()) << text;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("m.txt")) << text;
      }
    }
  }
}

TEST(TomlDescription, GivesCardsAndLinks) {
  const auto machine = described(fixture("two-pairs.toml"));
  EXPECT_EQ(machine.gpus[3].architecture, "ada");
  EXPECT_EQ(machine.gpus[3].memory, 24 * gibibyte);
  EXPECT_EQ(class_of(machine.links[0][1]), LinkClass::NvLink);
  EXPECT_EQ(class_of(machine.links[2][3]), LinkClass::SameSocket);
  EXPECT_EQ(class_of(machine.links[1][2]), LinkClass::Far);
  EXPECT_THAT(machine.notes, IsEmpty());
}

TEST(TomlDescription, MistakesNameTheirLine) {
  const auto text = fixture("two-pairs.toml");
  EXPECT_THAT(reading(replaced(text, "[0, 1]", "[0, 4]")), fails_with("m.txt:6:", "from 0 to 3"));
  EXPECT_THAT(reading(replaced(text, "socket = 1", "socket = 2")), fails_with("m.txt:18:", "from 0 to 1"));
  EXPECT_THAT(reading(replaced(text, "nvlink", "nvlinks")), fails_with("Did you mean 'nvlink'"));
  EXPECT_THAT(reading(replaced(text, "count = 2", "count = 40")), fails_with("at most 64 GPUs"));
}

TEST(SmiDescription, GivesLinksAndAffinity) {
  const auto machine = described(fixture("five-cards.smi.txt"));
  EXPECT_EQ(closest_groups(machine), (Groups{{0, 1}, {3, 4}}));
  EXPECT_EQ(machine.links[0][1], (Link{.nvlinks = 4, .p2p = true, .same_socket = true}));
  EXPECT_EQ(machine.links[0][2], (Link{.path = PciPath::NumaNode, .same_socket = true}));
  EXPECT_EQ(machine.links[2][3], Link{.path = PciPath::CrossSocket});
  EXPECT_EQ(machine.links[3][4], (Link{.path = PciPath::Switch, .p2p = true, .same_socket = true}));
  EXPECT_EQ(machine.gpus[0].socket, 1);
  EXPECT_EQ(format_ranges(cpus_of_socket(machine, 1)), "4-7,12-15");
  EXPECT_THAT(machine.notes, Contains(HasSubstr("whether P2P works")));
}

TEST(SmiDescription, SurvivesPasting) {
  const auto text = fixture("five-cards.smi.txt");
  for (const auto& pasted :
       {replaced(text, "\t", " "), replaced(text, "\t", "\u00A0 "), replaced(text, "\x1b", ""),
        replaced(text, "\x1b", "^["), replaced(text, "\n", "\n> > "), replaced(text, "-", "\u2013"),
        replaced(text, "SYS", "SOC"), replaced(text, "\tSYS\t", "\nSYS\t"), replaced(text, " Aff", "\nAff"),
        lower_case(text), "```\n" + text + "```\n"}) {
    EXPECT_EQ(described(pasted), described(text)) << pasted;
  }
}

TEST(SmiDescription, AP2pTableReplacesTheAssumption) {
  const std::string p2p = " GPU0 GPU1 GPU2\n GPU0 X GNS OK\n GPU1 GNS X OK\n GPU2 OK NS X\n";
  const auto machine = described("GPU0 GPU1 GPU2\nGPU0 X PIX SYS\nGPU1 PIX X SYS\nGPU2 SYS SYS X\n\n" + p2p);
  EXPECT_EQ(class_of(machine.links[0][1]), LinkClass::SameSocket);
  EXPECT_EQ(class_of(machine.links[0][2]), LinkClass::P2p);
  EXPECT_EQ(class_of(machine.links[1][2]), LinkClass::Far) << "one direction is not enough";
  EXPECT_THAT(machine.notes, Not(Contains(HasSubstr("P2P"))));
  EXPECT_THAT(reading(p2p), fails_with("add the output of `nvidia-smi topo -m`"));
}

TEST(SmiDescription, AnEmptyCpuCellIsNotTheNumaNode) {
  const auto machine = described(replaced(fixture("five-cards.smi.txt"), "4-7,12-15", ""));
  EXPECT_THAT(machine.gpus[0].near_cpus, IsEmpty());
  EXPECT_EQ(machine.gpus[0].socket, 1);
}

TEST(SmiDescription, MistakesNameTheirLine) {
  const auto text = fixture("five-cards.smi.txt");
  EXPECT_THAT(reading(text.substr(0, text.find("\nGPU4"))), fails_with("m.txt:6:", "row of GPU4 is missing"));
  EXPECT_THAT(reading(replaced(text, "\tGPU4", "")), fails_with("m.txt:7:", "no column for GPU4"));
  EXPECT_THAT(reading(replaced(text, "X \tPIX", "X \tPXI")), fails_with("m.txt:6:", "GPU4", "'PXI'"));
  EXPECT_THAT(reading(replaced(text, "X \tPIX", "X \tPHB")), fails_with("m.txt:7:", "GPU4 has PIX to GPU3"));
  EXPECT_THAT(reading(replaced(text, "GPU2\tNODE", "GPU2")), fails_with("m.txt:5:", "a cell is missing"));
  EXPECT_THAT(reading(replaced(text, "0-3,", "3-0,")), fails_with("m.txt:6: CPU Affinity"));
  EXPECT_THAT(reading(replaced(text, "8-11", "8-9000")), fails_with("m.txt:6:", "8192 CPUs"));
  EXPECT_THAT(reading(text + text), fails_with("m.txt:20:", "second machine"));
}

TEST(LspciDescription, GivesCardsInPciOrderAndTheirRoutes) {
  const auto machine = described(fixture("six-cards.lspci.txt"));
  ASSERT_EQ(machine.gpus.size(), 6);
  EXPECT_EQ(machine.gpus[0].bus_id, "0000:06:00.0");
  EXPECT_EQ(machine.gpus[0].model, "Tesla K80");
  EXPECT_EQ(machine.gpus[4].architecture, "pascal");
  EXPECT_EQ(machine.links[0][1].path, PciPath::Switch);
  EXPECT_EQ(machine.links[1][2].path, PciPath::Switches);
  EXPECT_EQ(machine.links[4][5].path, PciPath::HostBridge);
  EXPECT_EQ(machine.links[3][4], Link{});
  EXPECT_EQ(closest_groups(machine), (Groups{{0, 1}, {2, 3}, {4, 5}}));
  EXPECT_THAT(machine.notes, Contains(HasSubstr("no name for NVIDIA's device 0000:83:00.0")));
  EXPECT_THAT(machine.notes, Contains(HasSubstr("48 cores are assumed")));
}

TEST(LspciDescription, SurvivesPasting) {
  const auto text = fixture("six-cards.lspci.txt");
  for (const auto& pasted :
       {replaced(text, "  ", " "), replaced(text, "\n", "\n>> "), replaced(text, "--", "\u2014"),
        replaced(text, "  NVIDIA", "\nNVIDIA"), replaced(text, "Tesla K80", "Tesla\nK80"),
        replaced(text, "K80]", "K80] [10de:102d]"), replaced(text, "-[06]", "-[0000:06]"),
        "$ lspci -tv\n" + text + "$ exit\n"}) {
    EXPECT_EQ(described(pasted), described(text)) << pasted;
  }
}

TEST(LspciDescription, FindsCardsThatShareABus) {
  const auto machine = described(R"(
-[0000:00]-+-01.0-[05]--+-01.0  NVIDIA Corporation AD102 [GeForce RTX 4090]
           |            \-02.0  NVIDIA Corporation AD102 [GeForce RTX 4090]
           \-1e.0  NVIDIA Corporation TU104GL [Tesla T4])");
  ASSERT_EQ(machine.gpus.size(), 3);
  EXPECT_EQ(machine.gpus[0].bus_id, "0000:00:1e.0");
  EXPECT_EQ(machine.gpus[2].bus_id, "0000:05:02.0");
  EXPECT_EQ(class_of(machine.links[1][2]), LinkClass::SameSocket) << "GeForce RTX cards have no P2P";
}

TEST(LspciDescription, SaysWhatIsMissing) {
  const auto text = fixture("six-cards.lspci.txt");
  EXPECT_THAT(reading(replaced(text, "\\-[0000:00]-+-00.0", "")), fails_with("m.txt:7:", "root bus"));
  EXPECT_THAT(reading(text + text), fails_with("m.txt:19:", "listed twice"));
  EXPECT_THAT(reading("-[0000:00]-+-00.0\n \\-01.0-[01]----00.0\n"), fails_with("-v of `lspci -tv`"));
}

TEST(HwlocDescription, GivesCoresCardsAndNvLink) {
  const auto machine = described("$ lstopo --of xml\n" + fixture("two-sockets.xml"));
  EXPECT_EQ(machine.memory, 16 * gibibyte);
  EXPECT_THAT(machine.cores[1].cpus, ElementsAre(1, 3));
  EXPECT_EQ(machine.gpus[2].uuid, "GPU-2");
  EXPECT_EQ(machine.gpus[2].architecture, "ampere");
  EXPECT_EQ(machine.gpus[2].socket, 1);
  EXPECT_EQ(class_of(machine.links[0][1]), LinkClass::NvLink);
  EXPECT_EQ(class_of(machine.links[2][3]), LinkClass::P2p);
  EXPECT_EQ(machine.links[1][2], Link{.path = PciPath::CrossSocket});
}

TEST(HwlocDescription, BlankedUuidsAreMadeUnique) {
  const auto machine = described(replaced(fixture("two-sockets.xml"), "GPU-1", "GPU-0"));
  EXPECT_NE(machine.gpus[0].uuid, machine.gpus[1].uuid);
}

TEST(HwlocDescription, ADamagedFileIsRefused) {
  EXPECT_THAT(reading(replaced(fixture("two-sockets.xml"), R"( complete_cpuset="0x4")", "")),
              fails_with("m.txt:", "writes it afresh"));
  EXPECT_THAT(reading(fixture("two-sockets.xml").substr(0, 2000)), fails_with("m.txt:", "cut short"));
  EXPECT_THAT(reading(fixture("one-cpu-twice.xml")), fails_with("m.txt:", "CPU 0 is in two cores"));
}

}  // namespace
}  // namespace gpuq::test
