#include "engines/search/keys/symmetry_group.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <utility>

#include "engines/native/program.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t most_elements = 128;
constexpr std::size_t most_walked = 16;
constexpr std::size_t most_factored_maps = 64;
constexpr std::size_t most_sorted_items = 16;
constexpr std::size_t most_table_words = 1 << 20;

}  // namespace

std::optional<lang::Slot> list_sorted_by(const ir::Model& model, const ir::Map& map) {
  const lang::Block& body = model.rules->symmetries[map.symmetry].body;
  return map.when == ir::one && body.size() == 1 ? native::slot_sorted_by(body[0]) : std::nullopt;
}

std::vector<SymmetryGroup::Chunk> SymmetryGroup::chunks_of(const Packing& packing) {
  std::vector<Chunk> chunks;
  for (std::size_t cell = 0; cell < packing.fields().size(); ++cell) {
    const Field& field = packing.fields()[cell];
    if (field.bits == 0) continue;
    if (chunks.empty() || chunks.back().word != field.word || chunks.back().bits + field.bits > Chunk::most_bits) {
      chunks.push_back({field.word});
    }
    chunks.back().shift = field.shift;
    chunks.back().bits += field.bits;
    chunks.back().cells.push_back(cell);
  }
  return chunks;
}

SymmetryGroup::Element SymmetryGroup::Element::then(const Element& next) const {
  Element both{flips_turn != next.flips_turn, targets, codes};
  for (std::size_t cell = 0; cell < targets.size(); ++cell) {
    both.targets[cell] = next.targets[targets[cell]];
    for (std::uint8_t& code : both.codes[cell]) code = next.codes[targets[cell]][code];
  }
  return both;
}

std::optional<SymmetryGroup::Element> SymmetryGroup::element_of(const ir::Model& model, const ir::Map& map,
                                                                const Packing& packing) {
  const std::vector<Field>& fields = packing.fields();
  if (map.when != ir::one) return std::nullopt;
  Element element{.targets = std::vector<std::size_t>(fields.size())};
  element.codes.resize(fields.size());
  std::vector<Int> variables(fields.size() + 1);
  if (!model.rules->mover) {
    if (ir::variables_in(model.terms, {&map.next_turn, 1}) != std::vector{model.turn}) return std::nullopt;
    const Int from_first = ir::evaluate(model.terms, map.next_turn, variables);
    variables.back() = 1;
    if (from_first + ir::evaluate(model.terms, map.next_turn, variables) != 1) return std::nullopt;
    element.flips_turn = from_first == 1;
  }
  for (std::size_t target = 0; target < fields.size(); ++target) {
    const std::vector<ir::Term> read = ir::variables_in(model.terms, {&map.next[target], 1});
    if (read.size() > 1) return std::nullopt;
    const std::size_t cell = read.empty() ? target : model.terms.variable_index(read.front());
    if (cell >= fields.size() || !element.codes[cell].empty()) return std::nullopt;
    if (fields[cell].codes() != fields[target].codes()) return std::nullopt;
    element.targets[cell] = target;
    std::vector<std::uint8_t>& codes = element.codes[cell];
    ir::Evaluator evaluator(model.terms, {&map.next[target], 1});
    for (Word code = 0; code < fields[cell].codes(); ++code) {
      variables[cell] = fields[cell].value_of(code);
      evaluator.run(variables);
      const std::optional<Word> image = fields[target].code_of(evaluator[0]);
      if (!image || std::find(codes.begin(), codes.end(), *image) != codes.end()) return std::nullopt;
      codes.push_back(static_cast<std::uint8_t>(*image));
    }
  }
  return element;
}

SymmetryGroup::Element SymmetryGroup::identity_of(const Packing& packing) {
  Element identity;
  for (const Field& field : packing.fields()) {
    identity.targets.push_back(identity.targets.size());
    std::vector<std::uint8_t>& codes = identity.codes.emplace_back(field.codes());
    std::iota(codes.begin(), codes.end(), std::uint8_t{0});
  }
  return identity;
}

std::optional<SymmetryGroup> SymmetryGroup::of(const ir::Model& model, std::span<const ir::Map> maps,
                                               const Packing& packing) {
  if (std::ranges::any_of(packing.fields(), [](const Field& it) { return it.bits > Chunk::most_bits; })) {
    return std::nullopt;
  }
  std::vector<Element> generators;
  for (const ir::Map& map : maps) {
    std::optional<Element> generator = element_of(model, map, packing);
    if (!generator) return std::nullopt;
    generators.push_back(std::move(*generator));
  }
  const std::size_t words_each = chunks_of(packing).size() * packing.shape().words << Chunk::most_bits;
  std::set<Element> found{identity_of(packing)};
  for (std::vector<const Element*> pending{&*found.begin()}; !pending.empty();) {
    const Element& element = *pending.back();
    pending.pop_back();
    for (const Element& generator : generators) {
      if (const auto [place, is_new] = found.insert(element.then(generator)); is_new) pending.push_back(&*place);
    }
    if (found.size() > most_elements || found.size() * words_each > most_table_words) return std::nullopt;
  }
  SymmetryGroup group;
  group.elements_.assign(found.begin(), found.end());
  return group;
}

std::vector<SymmetryGroup> SymmetryGroup::take_factors(const ir::Model& model, std::vector<ir::Map>& maps,
                                                       const Packing& packing) {
  if (maps.size() > most_factored_maps) return {};
  std::vector<std::vector<ir::Map>> sets;
  std::vector<ir::Map> rest;
  const auto meet = [&](const ir::Map& left, const ir::Map& right) {
    for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
      if (left.next[cell] != model.cells[cell].term && right.next[cell] != model.cells[cell].term) return true;
    }
    return false;
  };
  // A map that moves few cells comes first, since one that exchanges whole factors would make them one.
  std::vector<ir::Map> by_reach = maps;
  std::ranges::stable_sort(by_reach, {}, [&](const ir::Map& map) {
    return std::inner_product(map.next.begin(), map.next.end(), model.cells.begin(), 0, std::plus(),
                              [](ir::Term next, const ir::Cell& cell) { return next != cell.term ? 1 : 0; });
  });
  for (const ir::Map& map : by_reach) {
    std::vector<ir::Map> joined{map};
    std::vector<std::vector<ir::Map>> apart;
    for (const std::vector<ir::Map>& set : sets) {
      const bool is_met = std::ranges::any_of(set, [&](const ir::Map& other) { return meet(map, other); });
      std::ranges::copy(set, std::back_inserter(is_met ? joined : apart.emplace_back()));
    }
    const std::optional<SymmetryGroup> factor = map.faults.none() ? of(model, joined, packing) : std::nullopt;
    if (!factor || factor->flips_turn()) {
      rest.push_back(map);
      continue;
    }
    sets = std::move(apart);
    sets.push_back(std::move(joined));
  }
  std::vector<SymmetryGroup> factors;
  std::size_t whole = 1;
  for (const std::vector<ir::Map>& set : sets) {
    factors.push_back(of(model, set, packing).value());
    whole = std::min(whole * factors.back().size(), most_elements + 1);
  }
  // A small class is quick to walk, and one key for it saves more.
  if (whole <= most_walked) return {};
  maps = std::move(rest);
  return factors;
}

// One for each two items of a list. False if the items differ in size, or a factor reaches from one to other cells.
bool SymmetryGroup::add_exchanges(std::span<const SymmetryGroup> factors, const ir::Model& model, lang::Slot list,
                                  const Packing& packing, std::vector<Element>& exchanges) {
  const ir::Binding& binding = model.bindings[list];
  const std::size_t items = binding.value.size();
  if (binding.terms.empty() || items > most_sorted_items) return false;
  for (const lang::Dimension& dimension : std::span(model.rules->variables[list].type.dimensions).subspan(1)) {
    if (!dimension.exact) return false;
  }
  const std::size_t first = model.terms.variable_index(binding.terms.front());
  const std::size_t width = binding.terms.size() / items;
  const Element identity = identity_of(packing);
  for (const SymmetryGroup& factor : factors) {
    std::set<std::size_t> touched;
    for (const Element& element : factor.elements_) {
      for (std::size_t cell = 0; cell < identity.targets.size(); ++cell) {
        if (element.targets[cell] == cell && element.codes[cell] == identity.codes[cell]) continue;
        touched.insert(cell < first ? items : std::min(items, (cell - first) / width));
      }
    }
    if (touched.size() > 1) return false;
  }
  for (std::size_t item = 0; item < items; ++item) {
    for (std::size_t other = 0; other < item; ++other) {
      std::size_t* const targets = &exchanges.emplace_back(identity).targets[first];
      std::swap_ranges(targets + other * width, targets + (other + 1) * width, targets + item * width);
    }
  }
  return true;
}

bool SymmetryGroup::leave_one_key(std::span<const SymmetryGroup> factors, const ir::Model& model,
                                  std::span<const ir::Map> others, const Packing& packing) {
  std::vector<Element> inner;
  std::vector<Element> outer;
  for (const ir::Map& map : others) {
    if (const std::optional<lang::Slot> list = list_sorted_by(model, map)) {
      if (!add_exchanges(factors, model, *list, packing, inner)) return false;
    } else if (std::optional<Element> element = element_of(model, map, packing)) {
      outer.push_back(std::move(*element));
    } else {
      return false;
    }
  }
  outer.insert(outer.end(), inner.begin(), inner.end());
  for (const SymmetryGroup& factor : factors)
    inner.insert(inner.end(), factor.elements_.begin(), factor.elements_.end());
  return std::ranges::all_of(outer, [&](const Element& element) {
    std::set<Element> before;
    std::set<Element> after;
    for (const Element& each : inner) {
      before.insert(each.then(element));
      after.insert(element.then(each));
    }
    return before == after;
  });
}

void SymmetryGroup::write_images(const Packing& packing, const Word* key, Word* images) const {
  const std::vector<Field>& fields = packing.fields();
  for (const Element& element : elements_) {
    Word* const image = std::exchange(images, std::fill_n(images, packing.shape().words, 0));
    image[0] = (element.flips_turn ? ~key[0] : key[0]) & packing.turn_bit();
    for (std::size_t cell = 0; cell < fields.size(); ++cell) {
      const Field& target = fields[element.targets[cell]];
      image[target.word] |= Word{element.codes[cell][fields[cell].code_in(key)]} << target.shift;
    }
  }
}

void SymmetryGroup::reduce(const Packing& packing, Word* key) const {
  const unsigned words = packing.shape().words;
  std::vector<Word> all(size() * words);
  write_images(packing, key, all.data());
  for (const Word* image = all.data(); image != all.data() + all.size(); image += words) {
    if (std::lexicographical_compare(image, image + words, key, key + words)) copy_key(image, key, words);
  }
}

// What the chunk adds to each image: by its bits, then by word of the key, then by element.
std::vector<Word> SymmetryGroup::images(const Packing& packing, const Chunk& chunk, std::size_t coset,
                                        unsigned lanes) const {
  const std::size_t row = std::size_t{packing.shape().words} * lanes;
  std::vector<Word> entries(row << chunk.bits);
  for (const std::size_t cell : chunk.cells) {
    const Field& field = packing.fields()[cell];
    for (Word bits = 0; bits < Word{1} << chunk.bits; ++bits) {
      const Word code = bits >> (field.shift - chunk.shift) & low_bits(field.bits);
      for (unsigned lane = 0; lane < lanes && code < field.codes(); ++lane) {
        const Element& element = elements_[coset * coset_size() + lane % coset_size()];
        const Field& target = packing.fields()[element.targets[cell]];
        entries[bits * row + target.word * lanes + lane] |= Word{element.codes[cell][code]} << target.shift;
      }
    }
  }
  return entries;
}

// Where the turn can be flipped, the least image has the first player to move, so only half the group is tried.
void SymmetryGroup::write_reduce(jit::Module& module, const std::string& name, const Packing& packing,
                                 Buffer<Word>& table) const {
  const unsigned words = packing.shape().words;
  const auto lanes = static_cast<unsigned>(std::bit_ceil(std::max<std::size_t>(2, coset_size())));
  const bool is_narrow = words == 1 && packing.turn_shift() <= 32;
  const jit::MachineType vector = (is_narrow ? jit::i32 : jit::i64).with_lanes(lanes);
  const std::vector<Chunk> chunks = chunks_of(packing);
  std::vector<Word> entries;
  for (std::size_t coset = 0; coset < size() / coset_size(); ++coset) {
    for (const Chunk& chunk : chunks) {
      const std::vector<Word> own = images(packing, chunk, coset, lanes);
      entries.insert(entries.end(), own.begin(), own.end());
    }
  }
  table.assign(entries.size() + 1, 0);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    table[is_narrow ? index / 2 : index] |= entries[index] << (is_narrow ? index % 2 * 32 : 0);
  }

  jit::Builder& code = module.define(name, jit::nothing, {jit::pointer, jit::i64});
  code.for_range(code.constant(jit::i64, 0), code.argument(1), 1, [&](jit::Operand index) {
    const jit::Operand key = advance(code.argument(0), jit::i64, index * words);
    std::vector<jit::Operand> given;
    for (unsigned word = 0; word < words; ++word) given.push_back(load(jit::i64, key, word));
    const jit::Operand turn = shift_right(given[0], packing.turn_shift());
    jit::Operand rows = code.address(table.data());
    if (flips_turn()) rows = advance(rows, vector, turn * static_cast<Int>(entries.size() / 2));
    std::vector<jit::Operand> image(words, code.constant(vector, 0));
    for (const Chunk& chunk : chunks) {
      const jit::Operand bits = shift_right(given[chunk.word], chunk.shift) & static_cast<Int>(low_bits(chunk.bits));
      for (unsigned word = 0; word < words; ++word) {
        image[word] = image[word] | load(vector, rows, (bits * words + word) * lanes);
      }
      rows = advance(rows, vector, Int{words} * lanes << chunk.bits);
    }
    jit::Operand tied = code.constant(jit::i1.with_lanes(lanes), 1);
    for (unsigned word = 0; word < words; ++word) {
      const jit::Operand rivals = word == 0 ? image[0] : select(tied, image[word], std::numeric_limits<Int>::max());
      const jit::Operand least = jit::reduce(is_narrow ? jit::Fold::min_unsigned : jit::Fold::min, rivals);
      tied = tied & equal(rivals, least);
      const jit::Operand kept = word == 0 && !flips_turn() ? turn << packing.turn_shift() : jit::Operand(0);
      jit::store(resize(least, 64) | kept, key, word);
    }
  });
  code.leave();
}

}  // namespace backsolve::search
