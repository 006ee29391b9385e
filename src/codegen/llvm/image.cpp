#include "codegen/llvm/image.hpp"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Endian.h>

#include <map>
#include <stdexcept>

namespace anydev::codegen {
namespace {

namespace elf = llvm::ELF;
namespace object = llvm::object;

template <class T>
T take(llvm::Expected<T> result) {
  if (!result) throw std::runtime_error(llvm::toString(result.takeError()));
  return std::move(*result);
}

/// `place` and `target` are offsets in the image. It starts on a page, so their low 12 bits are final.
void relocate(std::string& image, const object::RelocationRef& relocation, std::uint64_t place, std::uint64_t target) {
  const auto patch = [&](std::uint64_t bits) {
    llvm::support::endian::write32le(&image[place],
                                     llvm::support::endian::read32le(&image[place]) | static_cast<std::uint32_t>(bits));
  };
  const auto low_bits = [&](unsigned scale) { patch((target & 0xFFFU) >> scale << 10U); };
  const std::uint64_t pages = (target >> 12U) - (place >> 12U);
  switch (relocation.getType()) {
    case elf::R_X86_64_PC32: return patch(target - place);
    case elf::R_AARCH64_ADR_PREL_PG_HI21: return patch((pages & 3U) << 29U | (pages >> 2U & 0x7FFFFU) << 5U);
    case elf::R_AARCH64_ADD_ABS_LO12_NC:
    case elf::R_AARCH64_LDST8_ABS_LO12_NC: return low_bits(0);
    case elf::R_AARCH64_LDST16_ABS_LO12_NC: return low_bits(1);
    case elf::R_AARCH64_LDST32_ABS_LO12_NC: return low_bits(2);
    case elf::R_AARCH64_LDST64_ABS_LO12_NC: return low_bits(3);
    case elf::R_AARCH64_LDST128_ABS_LO12_NC: return low_bits(4);
    default: throw std::runtime_error("its code has a relocation of type " + std::to_string(relocation.getType()));
  }
}

}  // namespace

void link_image(Code& code, std::string_view entry) {
  const auto file = take(object::ELF64LEObjectFile::create(llvm::MemoryBufferRef(code.bytes, "kernel")));
  std::string image;
  std::map<object::SectionRef, std::uint64_t> placed;
  for (const object::ELFSectionRef section : file.sections()) {
    if ((section.getFlags() & elf::SHF_ALLOC) == 0) continue;
    image.resize(llvm::alignTo(image.size(), section.getAlignment()));
    placed[section] = image.size();
    image += take(section.getContents());
  }

  const auto offset_of = [&](const object::SymbolRef& symbol) {
    const object::section_iterator section = take(symbol.getSection());
    if (section == file.section_end()) throw std::runtime_error("its code calls " + take(symbol.getName()).str());
    return placed.at(*section) + take(symbol.getValue());
  };
  for (const object::SectionRef section : file.sections()) {
    for (const object::ELFRelocationRef relocation : section.relocations()) {
      const std::uint64_t target =
          offset_of(*relocation.getSymbol()) + static_cast<std::uint64_t>(take(relocation.getAddend()));
      relocate(image, relocation, placed.at(*take(section.getRelocatedSection())) + relocation.getOffset(), target);
    }
  }
  for (const object::SymbolRef symbol : file.symbols()) {
    if (std::string_view(take(symbol.getName())) == entry) code.entry = offset_of(symbol);
  }
  code.bytes = std::move(image);
}

}  // namespace anydev::codegen
