backsolve_layer(solver_game USES lang_parse eval LIBRARIES nlohmann_json::nlohmann_json)

file(GLOB_RECURSE games CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/games/*.game)
backsolve_embed(backsolve_solver_game catalogue.inc ${games})
