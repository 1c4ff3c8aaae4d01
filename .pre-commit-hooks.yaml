- id: shadeloom
  name: check shaders
  description: Reports the errors in GLSL shaders.
  entry: shadeloom check
  language: python
  files: (?i)\.(vert|tesc|tese|geom|frag|comp|task|mesh|rgen|rint|rahit|rchit|rmiss|rcall|vs|fs|vsh|fsh)(\.glsl)?$
