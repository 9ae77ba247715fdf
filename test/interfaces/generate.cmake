# Generates this project's interfaces. Each of `definitions` is "folder:kind/Name.kind".
macro(generate_interfaces definitions dependencies)
  foreach(package ament_cmake rosidl_default_generators ${dependencies})
    find_package(${package} REQUIRED)
  endforeach()
  rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES ${dependencies})

  # The wheels' Python targets name include folders that the wheels do not ship.
  get_directory_property(imported IMPORTED_TARGETS)
  list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
  set_target_properties(${imported} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

  ament_package()
endmacro()
