"""GLSL's vocabulary, in groups whose words can stand in for each other. Most of it comes from the reader's tables."""

from shadeloom.glsl.builtins import function_table, texture_table, variable_table
from shadeloom.glsl.builtins.rows import Table
from shadeloom.glsl.extended import function_table as extended_function_table
from shadeloom.glsl.extended import variable_table as extended_variable_table
from shadeloom.glsl.extended.keywords import ALL_KEYWORDS
from shadeloom.glsl.extensions import DESKTOP_EXTENSIONS, ES_EXTENSIONS
from shadeloom.glsl.keywords import QUALIFIER, STATEMENT, TYPE


def _keywords(role: int) -> list[str]:
    return [word for word, keyword in ALL_KEYWORDS.items() if keyword.role == role]


STAGES = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall".split()
ENVIRONMENTS = "auto auto auto opengl opengl vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3".split()
VERSIONS = [
    *"100 110 120 130 140 150 330 400 410 420 430 440 450 460".split(),
    *("300 es", "310 es", "320 es", "330 compatibility", "460 compatibility"),
]
EXTENSIONS = sorted(DESKTOP_EXTENSIONS | ES_EXTENSIONS)

NUMBER_TYPES = [word for word in _keywords(TYPE) if ALL_KEYWORDS[word].type.components]
PLAIN_TYPES = [word for word in NUMBER_TYPES if not ALL_KEYWORDS[word].gate.extensions]
OPAQUE_TYPES = [word for word in _keywords(TYPE) if ALL_KEYWORDS[word].type.contains_opaque]
QUALIFIERS = _keywords(QUALIFIER)
STATEMENTS = _keywords(STATEMENT)

FUNCTIONS = list(
    Table(function_table.FUNCTIONS + texture_table.TEXTURE_FUNCTIONS + extended_function_table.FUNCTIONS).by_name()
)
VARIABLES = list(Table(variable_table.VARIABLES + extended_variable_table.VARIABLES).by_name())

FLOAT_FORMATS = "rgba32f rgba16f r32f rg16f r11f_g11f_b10f rgba8 rgb10_a2 r8 r16_snorm".split()
FORMATS = [*FLOAT_FORMATS, *"rgba32i rg8i r32i r64i rgba16ui rgb10_a2ui r32ui r64ui".split()]
VALUED_LAYOUTS = """
    location component index stream xfb_buffer xfb_stride xfb_offset binding set input_attachment_index constant_id
    offset align max_vertices max_primitives invocations vertices local_size_x local_size_y local_size_z
    local_size_x_id local_size_y_id buffer_reference_align
""".split()
PLAIN_LAYOUTS = """
    origin_upper_left pixel_center_integer depth_any depth_greater depth_less depth_unchanged push_constant std140
    std430 shared packed scalar row_major column_major points lines lines_adjacency triangles_adjacency line_strip
    triangle_strip triangles quads isolines equal_spacing fractional_odd_spacing cw ccw point_mode early_fragment_tests
    blend_support_multiply buffer_reference shaderRecordEXT descriptor_heap primitive_culling post_depth_coverage
    pixel_interlock_ordered sample_interlock_unordered quad_derivatives full_quads derivative_group_quadsKHR
    derivative_group_linearKHR non_coherent_color_attachment_readEXT non_coherent_depth_attachment_readEXT
""".split()

BINARY_OPERATORS = "+ - * / % << >> & | ^ < > <= >= == != && || ^^".split()
ASSIGNMENTS = "= = += -= *= /= %= <<= >>= &= |= ^=".split()
INTEGERS = "0 0 1 1 2 3 4 5 7 8 12 16 31 32 33 64 255 256 4095 4096 65536 0x7fffffff 0xffffffff -1 1u 2s 3ul".split()
FLOATS = "0.0 -0.0 1.0 0.5 1e38 1e39 1e-46 2.0lf 1e308lf 1.5hf 4294967296.0".split()
SWIZZLES = "x y z w xy yx zw xx xyz zyx xyzw wzyx".split()
