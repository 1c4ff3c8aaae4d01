cmake_minimum_required(VERSION 3.20)
project(shaders LANGUAGES NONE)

include(Shadeloom.cmake)
add_shaders(vulkan_shaders FORMAT spv SOURCES shaders/tint.frag OPTIONS -O --env vulkan1.1)
add_shaders(web_shaders FORMAT wgsl SOURCES shaders/tint.frag OPTIONS -D STRENGTH=0.25)

# A rule that was written for glslc needs only the other program.
find_program(GLSLC shadeloom-glslc REQUIRED)
set(source "${CMAKE_CURRENT_SOURCE_DIR}/shaders/screen.vert")
set(output "${CMAKE_CURRENT_BINARY_DIR}/screen.vert.spv")
add_custom_command(
    OUTPUT "${output}"
    COMMAND "${GLSLC}" --target-env=vulkan1.1 -O -MD -MF "${output}.d" -o "${output}" "${source}"
    DEPENDS "${source}"
    DEPFILE "${output}.d"
    VERBATIM)
add_custom_target(old_shaders ALL DEPENDS "${output}")
