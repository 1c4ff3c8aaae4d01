# cmake -S . -B build -G Ninja && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(shaders LANGUAGES NONE)

find_program(SHADELOOM shadeloom REQUIRED)
find_program(SHADELOOM_GLSLC shadeloom-glslc REQUIRED)

# Compiles shaders/<name> to the target that the extension stands for. A changed include rebuilds it.
function(add_shader name extension)
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension}")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${SHADELOOM}" compile "${source}" -o "${output}" --depfile "${output}.d" ${ARGN}
        DEPENDS "${source}"
        DEPFILE "${output}.d"
        VERBATIM)
    set(outputs ${outputs} "${output}" PARENT_SCOPE)
endfunction()

add_shader(tint.frag spv -O)
add_shader(tint.frag wgsl -D STRENGTH=0.25)

# A rule that was written for glslc needs only the other program.
set(source "${CMAKE_CURRENT_SOURCE_DIR}/shaders/screen.vert")
set(output "${CMAKE_CURRENT_BINARY_DIR}/screen.vert.spv")
add_custom_command(
    OUTPUT "${output}"
    COMMAND "${SHADELOOM_GLSLC}" --target-env=vulkan1.1 -O -MD -MF "${output}.d" -o "${output}" "${source}"
    DEPENDS "${source}"
    DEPFILE "${output}.d"
    VERBATIM)

add_custom_target(shaders ALL DEPENDS ${outputs} "${output}")
