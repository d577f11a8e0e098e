#include "harness/os/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <sstream>

#include "harness/os/program.h"

namespace castcheck {
namespace {

constexpr const char* kOwnProgram = "/proc/self/exe";

// Whatever a damaged file points at outside itself reads as empty.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) return;
    size_ = size;
    file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const auto start = table<ElfW(Ehdr)>(0, sizeof header_);
    if (!start.empty() && std::equal(ELFMAG, &ELFMAG[SELFMAG], start[0].e_ident))
      header_ = start[0];
  }

  const ElfW(Ehdr) & header() const { return header_; }

  template <class Entry>
  std::vector<Entry> table(std::uint64_t offset, std::uint64_t bytes) const {
    if (offset > size_ || bytes > size_ - offset) return {};
    std::vector<Entry> entries(bytes / sizeof(Entry));
    const auto wanted = static_cast<ssize_t>(entries.size() * sizeof(Entry));
    if (::pread(file_.get(), entries.data(), wanted, static_cast<off_t>(offset)) != wanted)
      return {};
    return entries;
  }

 private:
  Descriptor file_;
  std::uint64_t size_ = 0;
  ElfW(Ehdr) header_{};
};

std::string elf_string(const std::vector<char>& strings, std::uint64_t offset) {
  if (offset >= strings.size()) return "";
  const auto start = strings.begin() + static_cast<std::ptrdiff_t>(offset);
  return {start, std::find(start, strings.end(), '\0')};
}

std::string own_loader() {
  const ElfFile program(kOwnProgram);
  const auto& header = program.header();
  for (const auto& part :
       program.table<ElfW(Phdr)>(header.e_phoff, header.e_phnum * sizeof(ElfW(Phdr)))) {
    if (part.p_type == PT_INTERP)
      return elf_string(program.table<char>(part.p_offset, part.p_filesz), 0);
  }
  return "";
}

// The least that the loader accepts.
struct EmptyLibrary {
  ElfW(Ehdr) header;
  std::array<ElfW(Phdr), 3> parts;
  std::array<ElfW(Dyn), 5> dynamic;
  ElfW(Sym) no_symbol;
  std::array<char, 256> strings;
};

ElfW(Phdr) writable_part(std::uint32_t type, std::size_t offset, std::size_t size) {
  ElfW(Phdr) part{};
  part.p_type = type;
  part.p_flags = PF_R | PF_W;
  part.p_offset = part.p_vaddr = offset;
  part.p_filesz = part.p_memsz = size;
  part.p_align = type == PT_LOAD ? ::getauxval(AT_PAGESZ) : sizeof(void*);
  return part;
}

}  // namespace

Linkage read_linkage(const std::string& path) {
  const ElfFile file(path);
  const auto sections =
      file.table<ElfW(Shdr)>(file.header().e_shoff, file.header().e_shnum * sizeof(ElfW(Shdr)));
  Linkage linkage;
  for (const auto& section : sections) {
    if (section.sh_type != SHT_DYNAMIC && section.sh_type != SHT_DYNSYM) continue;
    if (section.sh_link >= sections.size()) continue;
    const auto& names = sections[section.sh_link];
    const std::vector<char> strings = file.table<char>(names.sh_offset, names.sh_size);
    if (section.sh_type == SHT_DYNAMIC) {
      for (const auto& entry : file.table<ElfW(Dyn)>(section.sh_offset, section.sh_size)) {
        if (entry.d_tag == DT_NEEDED)
          linkage.libraries.push_back(elf_string(strings, entry.d_un.d_val));
      }
      continue;
    }
    for (const auto& symbol : file.table<ElfW(Sym)>(section.sh_offset, section.sh_size)) {
      if (symbol.st_shndx != SHN_UNDEF) {
        linkage.defined.push_back(elf_string(strings, symbol.st_name));
      } else if (ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL) {
        linkage.required.push_back(elf_string(strings, symbol.st_name));
      }
    }
  }
  return linkage;
}

std::vector<std::string> dependencies_of(const std::string& path) {
  const std::string loader = own_loader();
  if (loader.empty() || read_linkage(path).libraries.empty()) return {};
  // Each line is "name => path (address)", or "path (address)".
  std::istringstream lines(output_of({loader, "--list", std::filesystem::absolute(path)}));
  std::vector<std::string> paths;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t start = arrow == std::string::npos ? 1 : arrow + 4;
    const std::size_t end = line.rfind(" (0x");
    if (end != std::string::npos && end > start) paths.push_back(line.substr(start, end - start));
  }
  return paths;
}

void load_empty_library(const std::string& name) {
  EmptyLibrary image{.header = ElfFile(kOwnProgram).header()};
  image.header.e_type = ET_DYN;
  image.header.e_phoff = offsetof(EmptyLibrary, parts);
  image.header.e_phnum = image.parts.size();
  image.header.e_entry = image.header.e_shoff = image.header.e_shnum = image.header.e_shstrndx = 0;
  image.parts = {writable_part(PT_LOAD, 0, sizeof image),
                 writable_part(PT_DYNAMIC, offsetof(EmptyLibrary, dynamic), sizeof image.dynamic),
                 writable_part(PT_GNU_STACK, 0, 0)};
  image.dynamic = {{{DT_SONAME, {1}},
                    {DT_STRTAB, {offsetof(EmptyLibrary, strings)}},
                    {DT_STRSZ, {sizeof image.strings}},
                    {DT_SYMTAB, {offsetof(EmptyLibrary, no_symbol)}},
                    {DT_NULL, {0}}}};
  name.copy(&image.strings[1], image.strings.size() - 2);

  // They stay open, since the loader takes a path that it has seen for the same library.
  static auto* const files = new std::vector<Descriptor>;
  const Descriptor& file = files->emplace_back(::memfd_create("empty-library", MFD_CLOEXEC));
  if (!file.write_fully(&image, sizeof image)) throw os_error("cannot stand in for " + name);
  if (::dlopen(("/proc/self/fd/" + std::to_string(file.get())).c_str(), RTLD_NOW) == nullptr)
    throw std::runtime_error("cannot stand in for " + name + ": " + ::dlerror());
}

}  // namespace castcheck
