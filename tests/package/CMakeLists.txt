foreach(case Installed Fetched Wheel)
  add_test(NAME package_${case} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(package_${case} PROPERTIES TIMEOUT 1200)
endforeach()
