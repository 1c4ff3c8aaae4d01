# Checks the shaders of each commit with the shadeloom on your PATH. Copy it to your repository, and run `pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: shadeloom
        name: check shaders
        entry: shadeloom check
        language: system
        files: (?i)\.(vert|tesc|tese|geom|frag|comp|task|mesh|rgen|rint|rahit|rchit|rmiss|rcall|vs|fs|vsh|fsh)(\.glsl)?$
