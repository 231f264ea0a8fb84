#include "interpose.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <span>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF structures hold addresses as integers
namespace cudafit::tracer {
namespace {

struct interposition {
  const char* name;
  std::uintptr_t original;
  std::uintptr_t replacement;
  ElfW(Sym) * definition;
  bool is_complete = true;
};

/// The protection of the page at `address`, or -1 if it is outside `module`.
int get_protection(const dl_phdr_info& module, std::uintptr_t address, std::uintptr_t page_mask) {
  int protection = -1;
  for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    const std::uintptr_t begin = module.dlpi_addr + segment.p_vaddr;
    const std::uintptr_t end = begin + segment.p_memsz;
    if (segment.p_type == PT_GNU_RELRO && (begin & page_mask) <= address && address < (end & page_mask))
      return PROT_READ;
    if (segment.p_type == PT_LOAD && begin <= address && address < end)
      protection = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                   ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  }
  return protection;
}

/// Stores `value` at `word` if that is in `module`.
void store_word(const dl_phdr_info& module, std::uintptr_t& word, std::uintptr_t value, interposition& request) {
  const auto page_size = static_cast<std::uintptr_t>(::getpagesize());
  const auto address = reinterpret_cast<std::uintptr_t>(&word);
  const int protection = get_protection(module, address, ~(page_size - 1));
  if (protection < 0) return;
  void* const page = reinterpret_cast<void*>(address & ~(page_size - 1));
  if (::mprotect(page, page_size, protection | PROT_WRITE) != 0) {
    request.is_complete = false;
    return;
  }
  word = value;
  ::mprotect(page, page_size, protection);
}

int patch_module(dl_phdr_info* module, std::size_t /*size*/, void* user_data) {
  interposition& request = *static_cast<interposition*>(user_data);
  store_word(*module, request.definition->st_value, request.replacement - module->dlpi_addr, request);

  std::uintptr_t entries[DT_NUM] = {};
  for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum))
    if (segment.p_type == PT_DYNAMIC)
      for (auto* entry = reinterpret_cast<ElfW(Dyn)*>(module->dlpi_addr + segment.p_vaddr); entry->d_tag != DT_NULL;
           ++entry)
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM) entries[entry->d_tag] = entry->d_un.d_val;
  // The loader relocates these entries unless the dynamic section is read-only.
  const auto get_address = [&](int tag) {
    return entries[tag] + (entries[tag] < module->dlpi_addr ? module->dlpi_addr : 0);
  };
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(get_address(DT_SYMTAB));
  const auto* strings = reinterpret_cast<const char*>(get_address(DT_STRTAB));
  const auto patch_table = [&](int tag, std::size_t size) {
    for (const ElfW(Rela) & relocation :
         std::span(reinterpret_cast<const ElfW(Rela)*>(get_address(tag)), size / sizeof(ElfW(Rela)))) {
      const ElfW(Sym) & symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_name == 0 || symbol.st_shndx != SHN_UNDEF ||
          std::strcmp(strings + symbol.st_name, request.name) != 0)
        continue;
      auto& slot = *reinterpret_cast<std::uintptr_t*>(module->dlpi_addr + relocation.r_offset);
      if (slot == request.original) store_word(*module, slot, request.replacement, request);
    }
  };
  patch_table(DT_JMPREL, entries[DT_PLTRELSZ]);
  patch_table(DT_RELA, entries[DT_RELASZ]);
  return 0;
}

}  // namespace

bool interpose_function(const char* name, void* original, void* replacement) {
  Dl_info info{};
  void* definition = nullptr;
  if (::dladdr1(original, &info, &definition, RTLD_DL_SYMENT) == 0 || definition == nullptr) return false;
  interposition request{name, reinterpret_cast<std::uintptr_t>(original), reinterpret_cast<std::uintptr_t>(replacement),
                        static_cast<ElfW(Sym)*>(definition)};
  ::dl_iterate_phdr(patch_module, &request);
  return request.is_complete;
}

}  // namespace cudafit::tracer
// NOLINTEND(performance-no-int-to-ptr)
