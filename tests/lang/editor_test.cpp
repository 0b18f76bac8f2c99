// The editor's grammar knows the same words as the parser.
#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "lang/parse/words.hpp"
#include "support/paths.hpp"

namespace backsolve::lang {
namespace {

using WordSet = std::set<std::string>;

// The alternatives of the first group of a rule's pattern that starts with a letter.
WordSet highlighted(const std::string& rule) {
  const nlohmann::json grammar =
      nlohmann::json::parse(std::ifstream(test::source_path("editors/vscode/syntaxes/game.tmLanguage.json")));
  const std::string pattern = grammar.at("repository").at(rule).at("match");
  std::size_t begin = pattern.find('(') + 1;
  while (pattern.at(begin) == '?') begin = pattern.find('(', begin) + 1;
  std::istringstream group(pattern.substr(begin, pattern.find(')', begin) - begin));
  WordSet words;
  for (std::string word; std::getline(group, word, '|');) words.insert(word);
  return words;
}

template <typename Words>
WordSet as_set(const Words& words) {
  WordSet set;
  for (const std::string_view word : words) set.emplace(word);
  return set;
}

TEST(EditorGrammar, HighlightsTheParsersWords) {
  EXPECT_EQ(highlighted("reserved"), as_set(reserved_words));
  EXPECT_EQ(highlighted("declaration"), as_set(declaration_words));
  EXPECT_EQ(highlighted("type"), as_set(type_words));
  EXPECT_EQ(highlighted("value"), as_set(value_words));
  WordSet structures{"distinct"};
  for (const auto& [word, structure] : structure_words) structures.emplace(word);
  EXPECT_EQ(highlighted("shape"), structures);
  WordSet statements;
  for (const auto& [word, action] : statement_words) statements.emplace(word);
  EXPECT_EQ(highlighted("statement"), statements);
}

}  // namespace
}  // namespace backsolve::lang
