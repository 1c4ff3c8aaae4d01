# add_shaders(<name> FORMAT <extension> SOURCES <file>... [OPTIONS <flag>...])
#
# Makes a target that compiles each source, as from shaders/a.frag to shaders/a.frag.spv in the build folder. FORMAT is
# spv, wgsl, hlsl, metal, essl or glsl. OPTIONS go to `shadeloom compile`; a path among them must be absolute.
cmake_policy(VERSION 3.20)
find_program(SHADELOOM shadeloom REQUIRED)

function(add_shaders name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FORMAT" "SOURCES;OPTIONS")
    set(outputs "")
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE relative)
        string(REPLACE "../" "__/" relative "${relative}")
        set(output "${CMAKE_CURRENT_BINARY_DIR}/${relative}.${arg_FORMAT}")
        cmake_path(GET output PARENT_PATH folder)
        add_custom_command(
            OUTPUT "${output}"
            COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
            COMMAND "${SHADELOOM}" compile "${source}" -o "${output}" --depfile "${output}.d" ${arg_OPTIONS}
            DEPENDS "${source}"
            DEPFILE "${output}.d"
            VERBATIM)
        list(APPEND outputs "${output}")
    endforeach()
    add_custom_target(${name} ALL DEPENDS ${outputs})
endfunction()
