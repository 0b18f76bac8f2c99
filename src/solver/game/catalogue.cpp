// The rule files of games/, built in.
#include <algorithm>

#include "backsolve/game.hpp"

namespace backsolve {

std::vector<CatalogueEntry> catalogue() {
  std::vector<CatalogueEntry> entries{
#include "catalogue.inc"
  };
  for (CatalogueEntry& entry : entries) entry.name = entry.name.substr(0, entry.name.rfind('.'));
  std::ranges::sort(entries, {}, &CatalogueEntry::name);
  return entries;
}

}  // namespace backsolve
