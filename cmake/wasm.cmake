# The build for WebAssembly, and its stand-ins for dependencies.cmake. scripts/fetch-emscripten has the libraries.
file(REAL_PATH ${EMSCRIPTEN_ROOT_PATH}/../../.. fetched)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

# Neither plugin can run here, and the search for them would build a second set of Emscripten's system libraries.
set(CMAKE_DISABLE_FIND_PACKAGE_LLVM ON)
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)

# Sizes and pointers have 64 bits, as on Linux, so that no integer is cut short here alone. The link then lowers the
# addresses to the 32 bits that every browser has. The folder wasm/ amends two of Emscripten's headers.
set(target_options -sMEMORY64=2 -fwasm-exceptions)
add_compile_options(${target_options} "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(${target_options})
include_directories(SYSTEM ${CMAKE_CURRENT_LIST_DIR}/wasm ${fetched}/usr/include)

# Each is only headers, or else is left out by a file in its layer's folder wasm/.
foreach(library ICU::uc nlohmann_json::nlohmann_json PkgConfig::XXHASH PkgConfig::Z3 PkgConfig::ZSTD PNG::PNG
                Threads::Threads)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
target_compile_definitions(PkgConfig::XXHASH INTERFACE XXH_INLINE_ALL)

add_library(fmt STATIC ${fetched}/src/fmt/src/format.cc)
add_library(fmt::fmt ALIAS fmt)
target_compile_features(fmt PUBLIC cxx_std_20)
target_include_directories(fmt SYSTEM PUBLIC ${fetched}/src/fmt/include)

# Reading these takes a third of the time of a layer, so it is done once.
file(CONFIGURE OUTPUT standard_headers.cpp CONTENT "")
add_library(standard_headers OBJECT ${PROJECT_BINARY_DIR}/standard_headers.cpp)
target_link_libraries(standard_headers PRIVATE fmt)
target_precompile_headers(standard_headers PRIVATE <algorithm> <atomic> <functional> <map> <memory> <numeric> <optional>
                          <set> <span> <string> <unordered_map> <variant> <vector> <fmt/core.h>)

# mini-gmp is GMP's own small version. Under gmp.h's names, it has the types and the functions that gmpxx.h uses.
file(STRINGS ${fetched}/usr/include/gmp.h names REGEX "^#define _?mp[zq]?_[a-z0-9_]+ __gmp")
list(TRANSFORM names REPLACE "^#define _(mp._cmp)" "#define \\1")
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT gmp_names.h CONTENT "${names}\n#define mpn_popcount __gmpn_popcount\n")
add_library(gmp STATIC ${fetched}/src/gmp/mini-gmp/mini-gmp.c ${fetched}/src/gmp/mini-gmp/mini-mpq.c)
add_library(PkgConfig::GMP ALIAS gmp)
target_compile_options(gmp PRIVATE -include ${PROJECT_BINARY_DIR}/gmp_names.h)
set_target_properties(gmp PROPERTIES UNITY_BUILD OFF)
