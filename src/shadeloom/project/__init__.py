"""Builds all the shaders of a project: `shadeloom build` and `shadeloom.build`.

    config ─▶ groups ─▶ survey ─▶ jobs ─▶ workers ─▶ results ─▶ output folder and manifest
                          ▲                             │
                          └────────── cache ◀───────────┘

A *group* is one shader or one linked program, with all its variants. The process that was asked to build does all
that touches a disk. It preprocesses each variant (`survey`), which gives the variant a key and shows which files it
reads. A *job* carries those files with it, so a worker needs no disk, and is the same on this machine and on a cluster.
"""
