cmake_minimum_required(VERSION 3.25)
project(backsolve VERSION 0.1.0 DESCRIPTION "Solves two-player games from their rules" LANGUAGES C CXX)

option(BACKSOLVE_TESTS "Build the tests" OFF)
option(BACKSOLVE_FUZZ "Build the fuzz targets too; needs Clang and the tests" OFF)
option(BACKSOLVE_PYTHON "Build the Python module, as `pip install` does" OFF)
option(BACKSOLVE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

include(cmake/layers.cmake)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
else()
  include(cmake/dependencies.cmake)
endif()

# From the bottom up: a layer may use only those before it.
set(BACKSOLVE_LAYERS base lang lang/parse eval print ir reduce/algebra reduce reduce/analysis reduce/items
                     reduce/moves reduce/sums reduce/passes engines engines/graph verify ir/lower analysis jit
                     cluster store
                     engines/sweep/kernels engines/sweep engines/native engines/search/core engines/search/keys
                     engines/search/tiers engines/search/dense engines/search/boards engines/search/sums engines/search
                     engines/heaps engines/partisan/forms engines/partisan engines/misere proof/decide proof
                     proof/lists/theory proof/lists/guess proof/lists symmetry formula formula/learn/fit
                     formula/learn/sample formula/learn/integers formula/learn/check formula/learn/words
                     formula/learn/lists formula/learn formula/answer solver/game write/code write/trial write
                     solver/schedule solver/values solver render contest workbench/inputs solution/tables solution
                     solution/editorial workbench play explore)
add_library(backsolve_library INTERFACE)
foreach(layer IN LISTS BACKSOLVE_LAYERS)
  add_subdirectory(src/${layer})
  string(REPLACE / _ name ${layer})
  target_link_libraries(backsolve_library INTERFACE backsolve_${name})
endforeach()

if(EMSCRIPTEN)
  add_subdirectory(apps/site)
  return()
endif()

include(cmake/library.cmake)

# A project that fetches this one gets the library alone.
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(apps/server)
  add_subdirectory(apps/cli)
  add_subdirectory(packaging)
endif()

if(BACKSOLVE_PYTHON)
  add_subdirectory(python)
endif()

if(BACKSOLVE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples/library EXCLUDE_FROM_ALL)
  add_subdirectory(tests)
  if(BACKSOLVE_FUZZ)
    add_subdirectory(fuzz)
  endif()
endif()
